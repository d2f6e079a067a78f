#include "rules/types.h"

#include "rules/fields.h"
#include "rules/functions.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    LIST_ID_SIZE = 16,
    LONGEST_SHOWN_NAME = 64,
};

bool rule_refuse(struct rule_fault *fault, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->reason, sizeof fault->reason, format, arguments);
    va_end(arguments);
    /* It may quote the expression, and goes on as a protobuf string. */
    for (char *at = fault->reason; *at; at++)
        if (*at < ' ' || *at > '~')
            *at = '?';
    return false;
}

bool rule_lack_memory(struct rule_fault *fault)
{
    fault->lacked_memory = true;
    return rule_refuse(fault, "there is not enough memory for the rules");
}

static bool refuse_name(struct rule_fault *fault, const char *what, struct bytes name)
{
    int length = name.length < LONGEST_SHOWN_NAME ? (int)name.length : LONGEST_SHOWN_NAME;
    return rule_refuse(fault, "this edge knows no %s `%.*s`", what, length, length ? (const char *)name.data : "");
}

static bool expect_operands(const struct node *node, size_t fewest, size_t most, struct rule_fault *fault)
{
    return (node->operand_count >= fewest && node->operand_count <= most) ||
           rule_refuse(fault, "it has too %s operands", node->operand_count < fewest ? "few" : "many");
}

static bool expect_type(const struct node *node, size_t position, unsigned types, struct rule_fault *fault)
{
    return node->operands[position]->type & types || rule_refuse(fault, "operand %zu has the wrong type", position + 1);
}

static bool infer_leaf(struct node *node, const Selvedge__Node *source, struct bytes text, struct rule_fault *fault)
{
    switch (node->kind) {
    case NODE(FIELD):
        if (!(node->field = field_named(text)))
            return refuse_name(fault, "field", text);
        node->type = node->field->type;
        node->needs = (uint8_t)node->field->needs;
        return true;
    case NODE(TEXT):
        node->type = TYPE_TEXT;
        node->literal = text_value(text);
        return true;
    case NODE(INTEGER):
        node->type = TYPE_INTEGER;
        node->literal = integer_value(source->number);
        return true;
    case NODE(ADDRESS):
        node->type = TYPE_ADDRESS;
        node->literal = address_value(text);
        return text.length == IPV4_WIDTH || text.length == IPV6_WIDTH ||
               rule_refuse(fault, "an address has 4 or 16 bytes");
    default:
        node->type = TYPE_BOOLEAN;
        node->literal = boolean_value(source->number);
        return source->number == node->literal.number || rule_refuse(fault, "a boolean is 0 or 1");
    }
}

static bool infer_access(struct node *node, const Selvedge__Node *source, struct bytes text, struct rule_fault *fault)
{
    bool is_key = node->kind == NODE(KEY);
    if (!expect_operands(node, 1, 1, fault) || !expect_type(node, 0, is_key ? TYPE_MAP : ARRAY_TYPES, fault))
        return false;
    node->type = is_key ? TYPE_TEXTS : node->operands[0]->type >> ARRAY_SHIFT;
    node->literal = is_key ? text_value(text) : integer_value(source->number);
    return source->number >= 0 || rule_refuse(fault, "an index cannot be negative");
}

static bool infer_logic(struct node *node, struct rule_fault *fault)
{
    bool is_not = node->kind == NODE(NOT);
    if (!expect_operands(node, is_not ? 1 : 2, is_not ? 1 : SIZE_MAX, fault))
        return false;
    node->type = node->operands[0]->type;
    for (size_t i = 0; i < node->operand_count; i++)
        if (!expect_type(node, i, node->type & (TYPE_BOOLEAN | TYPE_BOOLEANS), fault))
            return false;
    return true;
}

static unsigned comparable_types(Selvedge__Node__Kind kind)
{
    if (kind >= NODE(LESS) && kind <= NODE(GREATER_OR_EQUAL))
        return TYPE_TEXT | TYPE_INTEGER;
    if (kind >= NODE(CONTAINS) && kind <= NODE(STRICT_WILDCARD))
        return TYPE_TEXT;
    return kind == NODE(BITWISE_AND) ? TYPE_INTEGER : TYPE_TEXT | TYPE_INTEGER | TYPE_ADDRESS;
}

static bool infer_comparison(struct node *node, struct bytes text, struct rule_fault *fault)
{
    size_t count = node->kind == NODE(IN_SET) || node->kind == NODE(IN_LIST) ? 1 : 2;
    if (!expect_operands(node, count, count, fault) || !expect_type(node, 0, comparable_types(node->kind), fault))
        return false;
    node->type = TYPE_BOOLEAN;
    if (node->kind == NODE(IN_LIST)) {
        node->literal = text_value(text);
        return text.length == LIST_ID_SIZE || rule_refuse(fault, "a list's id has 16 bytes");
    }
    return count == 1 || (expect_type(node, 1, node->operands[0]->type, fault) &&
                          (node_is_literal(node->operands[1]) || rule_refuse(fault, "operand 2 is not a literal")));
}

static bool is_allowed(const struct parameter_type *parameter, struct rule_value literal)
{
    int64_t measure = literal.kind == VALUE_TEXT ? (int64_t)literal.text.length : literal.number;
    for (size_t i = 0; parameter->letters && i < literal.text.length; i++)
        if (!memchr(parameter->letters, literal.text.data[i], strlen(parameter->letters)))
            return false;
    return measure >= parameter->least && measure <= parameter->most;
}

static bool infer_call(struct node *node, struct bytes name, struct rule_fault *fault)
{
    const struct function *function = node->function = function_named(name);
    if (!function)
        return refuse_name(fault, "function", name);
    if (!expect_operands(node, function->fewest, function->most, fault))
        return false;
    node->type = function->result;
    for (size_t i = 0; i < node->operand_count; i++) {
        const struct node *argument = node->operands[i];
        const struct parameter_type *parameter = function_parameter(function, i);
        if (!expect_type(node, i, parameter->types, fault))
            return false;
        if (parameter->is_literal && !(node_is_literal(argument) && is_allowed(parameter, argument->literal)))
            return rule_refuse(fault, "argument %zu is not a literal that `%s` takes", i + 1, function->name);
    }
    return true;
}

static bool infer_plain_type(struct node *node, const Selvedge__Node *source, struct rule_fault *fault)
{
    struct bytes text = bytes_of(source->text.data, source->text.len);
    if (node->kind == NODE(FIELD) || node_is_literal(node))
        return expect_operands(node, 0, 0, fault) && infer_leaf(node, source, text, fault);
    if (node->kind >= NODE(INDEX) && node->kind <= NODE(EACH))
        return infer_access(node, source, text, fault);
    if (node_is_logical(node))
        return infer_logic(node, fault);
    if (node_is_comparison(node))
        return infer_comparison(node, text, fault);
    if (node->kind == NODE(FUNCTION))
        return infer_call(node, text, fault);
    return rule_refuse(fault, "this edge knows no node of kind %d", (int)node->kind);
}

bool infer_type(struct node *node, const Selvedge__Node *source, struct rule_fault *fault)
{
    if (!infer_plain_type(node, source, fault))
        return false;
    for (size_t i = 0; i < node->operand_count; i++) {
        const struct node *operand = node->operands[i];
        node->needs |= operand->needs;
        node->depth = operand->depth > node->depth ? operand->depth : node->depth;
        if (operand->kind != NODE(EACH))
            continue;
        if (i || node_is_logical(node) || !(node->type & ELEMENT_TYPES))
            return rule_refuse(fault, "`[*]` cannot be used in operand %zu", i + 1);
        node->is_mapped = true;
        node->type <<= ARRAY_SHIFT;
    }
    node->depth++;
    return true;
}
