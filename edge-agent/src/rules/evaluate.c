#include "rules/evaluate.h"

#include "rules/collections.h"
#include "rules/compare.h"
#include "rules/fields.h"
#include "rules/functions.h"

enum {
    NODE_COST = 10
};

/* What is missing has no elements. */
static struct rule_array elements_of(struct rule_value value)
{
    return value.kind == VALUE_ARRAY ? value.array : (struct rule_array){0};
}

/* A comparison has its literal at hand. */
static void evaluate_arguments(struct evaluation *evaluation, const struct node *node, struct rule_value *arguments)
{
    arguments[0] = evaluate(evaluation, node->operands[0]);
    for (size_t i = 1; i < node->operand_count && node->kind == NODE(FUNCTION); i++)
        arguments[i] = evaluate(evaluation, node->operands[i]);
}

static struct rule_value operate(struct rule_facts *facts, const struct node *node, const struct rule_value *arguments)
{
    if (node->kind == NODE(FUNCTION))
        return function_call(facts, node, arguments);
    return boolean_value(compare(facts, node, arguments[0], NULL));
}

/* For a function or a comparison. If it is mapped, the elements for which it is missing are left out. */
static struct rule_value apply(struct evaluation *evaluation, const struct node *node)
{
    struct rule_value arguments[MAX_ARGUMENTS];
    evaluate_arguments(evaluation, node, arguments);
    if (!node->is_mapped)
        return operate(evaluation->facts, node, arguments);
    if (arguments[0].kind == VALUE_MISSING && node->type != TYPE_BOOLEANS)
        return MISSING_VALUE;
    struct rule_array elements = elements_of(arguments[0]);
    struct rule_value *results = rule_facts_allocate(evaluation->facts, elements.count * sizeof *results);
    size_t count = 0;
    for (size_t i = 0; i < elements.count && !evaluation_has_halted(evaluation); i++) {
        arguments[0] = elements.items[i];
        results[count] = operate(evaluation->facts, node, arguments);
        count += results[count].kind != VALUE_MISSING;
    }
    return results ? array_value(results, count) : MISSING_VALUE;
}

/* Whether an array of booleans has one that is `wanted`. Where it can, it makes no array, and stops at the first. */
static bool has_element(struct evaluation *evaluation, const struct node *node, bool wanted)
{
    if (node->kind == NODE(NOT))
        return has_element(evaluation, node->operands[0], !wanted);
    struct rule_value arguments[MAX_ARGUMENTS];
    if (node->is_mapped)
        evaluate_arguments(evaluation, node, arguments);
    struct rule_array elements = elements_of(node->is_mapped ? arguments[0] : evaluate(evaluation, node));
    budget_spend(&evaluation->facts->budget, elements.count);
    for (size_t i = 0; i < elements.count && !evaluation_has_halted(evaluation); i++) {
        arguments[0] = elements.items[i];
        if (value_is_true(node->is_mapped ? operate(evaluation->facts, node, arguments) : arguments[0]) == wanted)
            return true;
    }
    return false;
}

static bool combine(const struct node *node, bool left, bool right)
{
    return node->kind == NODE(AND) ? left && right : node->kind == NODE(OR) ? left || right : left != right;
}

static struct rule_value evaluate_logic(struct evaluation *evaluation, const struct node *node)
{
    bool truth = value_is_true(evaluate(evaluation, node->operands[0])) != (node->kind == NODE(NOT));
    for (size_t i = 1; i < node->operand_count; i++) {
        if (node->kind != NODE(XOR) && truth == (node->kind == NODE(OR)))
            break;
        truth = combine(node, truth, value_is_true(evaluate(evaluation, node->operands[i])));
    }
    return boolean_value(truth);
}

/* Element by element, as far as the shortest array goes. */
static struct rule_value evaluate_logic_of_arrays(struct evaluation *evaluation, const struct node *node)
{
    struct rule_array first = elements_of(evaluate(evaluation, node->operands[0]));
    size_t count = first.count;
    struct rule_value *results = rule_facts_allocate(evaluation->facts, count * sizeof *results);
    if (!results)
        return MISSING_VALUE;
    for (size_t at = 0; at < count; at++)
        results[at] = boolean_value(value_is_true(first.items[at]) != (node->kind == NODE(NOT)));
    for (size_t i = 1; i < node->operand_count; i++) {
        struct rule_array next = elements_of(evaluate(evaluation, node->operands[i]));
        count = next.count < count ? next.count : count;
        budget_spend(&evaluation->facts->budget, 4 * count);
        for (size_t at = 0; at < count; at++)
            results[at].number = combine(node, results[at].number, next.items[at].number);
    }
    return array_value(results, count);
}

static struct rule_value evaluate_afresh(struct evaluation *evaluation, const struct node *node)
{
    switch (node->kind) {
    case NODE(INDEX): {
        struct rule_array array = elements_of(evaluate(evaluation, node->operands[0]));
        return (uint64_t)node->literal.number < array.count ? array.items[node->literal.number] : MISSING_VALUE;
    }
    case NODE(KEY):
        return map_lookup(evaluation->facts, evaluate(evaluation, node->operands[0]), node->literal.text);
    default:
        break;
    }
    if (node_is_logical(node))
        return node->type == TYPE_BOOLEAN ? evaluate_logic(evaluation, node)
                                          : evaluate_logic_of_arrays(evaluation, node);
    if (node_is_comparison(node) && !node->is_mapped)
        return boolean_value(compare(evaluation->facts, node, evaluate(evaluation, node->operands[0]), NULL));
    if (!node_is_quantifier(node))
        return apply(evaluation, node);
    bool is_any = node_calls(node, FUNCTION_ANY);
    return boolean_value(has_element(evaluation, node->operands[0], is_any) == is_any);
}

/* Apart, so that `evaluate` needs no frame for a leaf. */
__attribute__((noinline)) static struct rule_value evaluate_once(struct evaluation *evaluation, const struct node *node)
{
    uint64_t *filled = &evaluation->filled[node->slot / 64];
    uint64_t bit = UINT64_C(1) << node->slot % 64;
    if (!(*filled & bit)) {
        evaluation->slots[node->slot] = evaluate_afresh(evaluation, node);
        if (!evaluation_has_halted(evaluation) && (evaluation->facts->response || !(node->needs & RULE_NEEDS_RESPONSE)))
            *filled |= bit;
    }
    return evaluation->slots[node->slot];
}

struct rule_value evaluate(struct evaluation *evaluation, const struct node *node)
{
    if (!budget_spend(&evaluation->facts->budget, NODE_COST))
        return MISSING_VALUE;
    if (node->kind == NODE(EACH))
        node = node->operands[0];
    if (node->kind == NODE(FIELD)) {
        evaluation->wants_body |= node->needs && field_awaits_body(node->field, evaluation->facts);
        return evaluation->wants_body ? MISSING_VALUE : *field_read(node->field, evaluation->facts);
    }
    if (node_is_literal(node))
        return node->literal;
    return node->slot == NO_SLOT ? evaluate_afresh(evaluation, node) : evaluate_once(evaluation, node);
}
