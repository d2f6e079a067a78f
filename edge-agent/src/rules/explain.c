#include "rules/explain.h"

#include "rules/compare.h"
#include "rules/credentials.h"
#include "rules/fields.h"
#include "rules/functions.h"
#include "rules/texts.h"

#define NO_ELEMENT SIZE_MAX

struct explanation {
    struct evaluation *evaluation;
    struct match *matches;
    size_t room;
    size_t count;
};

/* Where a test's value came from. */
struct source {
    const struct node *field;
    const struct node *key;
    const struct node *element; /* The INDEX or EACH on the field or its key. */
    struct bytes json_name;
    bool is_mixed; /* Other fields went into it too, so nobody could tell whether it holds a credential. */
};

static struct rule_value element_at(struct rule_value value, size_t index)
{
    if (value.kind != VALUE_ARRAY)
        return value;
    return index < value.array.count ? value.array.items[index] : MISSING_VALUE;
}

static void find_source(const struct node *node, struct source *source)
{
    if (node->kind == NODE(FIELD)) {
        source->is_mixed |= source->field != NULL;
        source->field = source->field ? source->field : node;
    }
    for (size_t i = 0; i < node->operand_count; i++) {
        /* A position or a time lends no text to the result. */
        if (!source->field || node->operands[i]->type != TYPE_INTEGER)
            find_source(node->operands[i], source);
        if (node_calls(node, FUNCTION_LOOKUP_JSON_STRING) || node_calls(node, FUNCTION_LOOKUP_JSON_INTEGER))
            if (node->operands[i]->kind == NODE(TEXT) && !names_credential(source->json_name))
                source->json_name = node->operands[i]->literal.text;
    }
    const struct node *first = node->operand_count && !source->is_mixed ? node->operands[0] : NULL;
    if (first && node->kind == NODE(KEY))
        source->key = node;
    if (first && (node->kind == NODE(INDEX) || node->kind == NODE(EACH)) &&
        (first == source->field || first == source->key))
        source->element = node;
}

static struct bytes write_field(struct rule_facts *facts, const struct source *source)
{
    struct bytes name = bytes_of_text(source->field->field->name);
    if (!source->key)
        return name;
    struct bytes key = source->key->literal.text;
    size_t size = name.length + 2 * key.length + sizeof "[\"\"]";
    struct writer written = writer_on(arena_allocate(facts->arena, size), size);
    if (!written.data)
        return (struct bytes){0};
    write_bytes(&written, name);
    write_text(&written, "[\"");
    for (size_t i = 0; i < key.length; i++) {
        write_text(&written, key.data[i] == '"' || key.data[i] == '\\' ? "\\" : "");
        write_u8(&written, key.data[i]);
    }
    write_text(&written, "\"]");
    return writer_bytes(&written);
}

/* Which element of the field's array became element `index` of `tested`. Functions may have dropped or split some. */
static size_t trace_element(const struct source *source, struct rule_value original, struct rule_value tested,
                            size_t index, const struct node *operand)
{
    if (!source->element || original.kind != VALUE_ARRAY)
        return original.kind == VALUE_ARRAY && original.array.count == 1 ? 0 : NO_ELEMENT;
    if (source->element->kind == NODE(INDEX))
        return (size_t)source->element->literal.number;
    while (operand != source->element && (operand->kind == NODE(EACH) || operand->is_mapped))
        operand = operand->operands[0];
    bool is_aligned =
        operand == source->element && tested.kind == VALUE_ARRAY && tested.array.count == original.array.count;
    return is_aligned ? index : original.array.count == 1 ? 0 : NO_ELEMENT;
}

static struct bytes matched_text(struct rule_facts *facts, const struct node *test, struct rule_value value, bool truth)
{
    struct bytes text = text_of(facts, value).text;
    if (truth && (test->kind == NODE(CONTAINS) || test->kind == NODE(MATCHES)))
        compare(facts, test, value, &text);
    return text;
}

static void explain_test(struct explanation *explanation, const struct node *test, bool truth, size_t index)
{
    struct evaluation *evaluation = explanation->evaluation;
    const struct node *operand =
        test->operand_count ? test->operands[node_calls(test, FUNCTION_IS_TIMED_HMAC_VALID)] : test;
    struct source source = {0};
    find_source(operand, &source);
    if (!source.field)
        return;
    struct match match = {.field = write_field(evaluation->facts, &source), .name = source.json_name};
    struct rule_value tested = evaluate(evaluation, operand);
    struct rule_value original = evaluate(evaluation, source.key ? source.key : source.field);
    size_t element = trace_element(&source, original, tested, index, operand);
    match.whole = text_of(evaluation->facts, element_at(original, element)).text;

    const struct field *behind = field_map_behind(source.field->field);
    struct rule_value map = behind ? *field_read(behind, evaluation->facts) : MISSING_VALUE;
    if (map.kind == VALUE_MAP && element < map.map.count && !names_credential(match.name))
        match.name = map.map.pairs[element].name;
    if (!source.is_mixed && match.whole.data)
        match.text = matched_text(evaluation->facts, test, element_at(tested, index), truth);
    if (match.field.data)
        explanation->matches[explanation->count++] = match;
}

static size_t find_element(struct rule_value booleans, bool wanted)
{
    for (size_t i = 0; booleans.kind == VALUE_ARRAY && i < booleans.array.count; i++)
        if (value_is_true(booleans.array.items[i]) == wanted)
            return i;
    return NO_ELEMENT;
}

/* `truth` is the node's value, or that of its element `index`. */
static void explain_node(struct explanation *explanation, const struct node *node, bool truth, size_t index)
{
    struct evaluation *evaluation = explanation->evaluation;
    if (explanation->count == explanation->room)
        return;
    if (node_is_quantifier(node)) {
        explain_node(explanation, node->operands[0], truth,
                     find_element(evaluate(evaluation, node->operands[0]), truth));
    } else if (node->kind == NODE(NOT)) {
        explain_node(explanation, node->operands[0], !truth, index);
    } else if (node_is_logical(node)) {
        /* Every operand has a share in a true AND and in a false OR. Otherwise the first that agrees is enough. */
        bool is_unanimous = node->kind != NODE(XOR) && truth == (node->kind == NODE(AND));
        for (size_t i = 0; i < node->operand_count; i++) {
            bool agrees =
                is_unanimous || value_is_true(element_at(evaluate(evaluation, node->operands[i]), index)) == truth;
            if (agrees && (is_unanimous || !evaluation_has_halted(evaluation)))
                explain_node(explanation, node->operands[i], truth, index);
            if (agrees && !is_unanimous)
                break;
        }
    } else {
        explain_test(explanation, node, truth, index);
    }
}

size_t explain(struct evaluation *evaluation, const struct node *condition, struct match *matches, size_t room)
{
    struct explanation explanation = {evaluation, matches, room, 0};
    explain_node(&explanation, condition, true, NO_ELEMENT);
    return explanation.count;
}
