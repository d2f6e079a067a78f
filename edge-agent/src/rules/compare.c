#include "rules/compare.h"

#include "rules/list.h"
#include "rules/redirect_list.h"
#include "rules/texts.h"

#include <stdlib.h>

enum {
    COMPARISON_COST = 10,
    SET_COST = 100,
    LIST_COST = 2000, /* To find it in the store, and to search it with a cold cache. */
    HOSTNAME_COST = 100,
    LONGEST_HOSTNAME = 255,
};

static int order_of(struct rule_facts *facts, struct rule_value value, struct rule_value literal)
{
    if (value.kind == VALUE_INTEGER)
        return (value.number > literal.number) - (value.number < literal.number);
    return budget_spend(&facts->budget, literal.text.length / 8) ? bytes_compare(value.text, literal.text) : 0;
}

static bool contains(struct rule_facts *facts, struct bytes text, struct bytes sought, struct bytes *part)
{
    const uint8_t *found = text_find(facts, text, sought);
    if (found && part)
        *part = bytes_of(found, sought.length);
    return found;
}

static bool is_in_set(struct rule_facts *facts, const struct members *members, struct rule_value value)
{
    if (value.kind != VALUE_TEXT)
        return budget_spend(&facts->budget, SET_COST) && range_set_holds(&members->merged, value);
    return budget_spend(&facts->budget, SET_COST + value.text.length / 2) &&
           bsearch(&value.text, members->texts, members->count, sizeof *members->texts, bytes_order);
}

static bool is_in_list(struct rule_facts *facts, struct bytes id, struct rule_value value)
{
    size_t length = value.kind == VALUE_TEXT && value.text.length <= LONGEST_HOSTNAME ? value.text.length : 0;
    struct bytes packed;
    const struct rule_sources *sources = facts->sources;
    if (!budget_spend(&facts->budget, LIST_COST + HOSTNAME_COST * length) || !sources)
        return false;
    struct listed_redirect redirect;
    if (value.kind == VALUE_TEXT && sources->find_redirect_list &&
        sources->find_redirect_list(facts->context, id, &packed))
        return redirect_list_find(packed, value.text, &facts->budget, &redirect);
    return sources->find_list && sources->find_list(facts->context, id, &packed) && rule_list_holds(packed, value);
}

bool compare(struct rule_facts *facts, const struct node *node, struct rule_value value, struct bytes *part)
{
    if (value.kind == VALUE_MISSING || !budget_spend(&facts->budget, COMPARISON_COST))
        return false;
    struct rule_value literal = node->operands[node->operand_count - 1]->literal;
    switch (node->kind) {
    case NODE(EQUAL):
        return order_of(facts, value, literal) == 0;
    case NODE(NOT_EQUAL):
        return order_of(facts, value, literal) != 0;
    case NODE(LESS):
        return order_of(facts, value, literal) < 0;
    case NODE(LESS_OR_EQUAL):
        return order_of(facts, value, literal) <= 0;
    case NODE(GREATER):
        return order_of(facts, value, literal) > 0;
    case NODE(GREATER_OR_EQUAL):
        return order_of(facts, value, literal) >= 0;
    case NODE(CONTAINS):
        return contains(facts, value.text, literal.text, part);
    case NODE(MATCHES):
        return regex_find(node->regex, value.text, part, part ? 1 : 0, &facts->budget);
    case NODE(WILDCARD):
    case NODE(STRICT_WILDCARD):
        return budget_spend(&facts->budget, wildcard_cost(node->wildcard, value.text)) &&
               wildcard_matches(node->wildcard, value.text, NULL);
    case NODE(BITWISE_AND):
        return value.number & literal.number;
    case NODE(IN_SET):
        return is_in_set(facts, node->members, value);
    default:
        return is_in_list(facts, node->literal.text, value);
    }
}
