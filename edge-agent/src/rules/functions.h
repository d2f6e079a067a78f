/* The functions of the language. The backend has the same table, and a test holds the two together. */
#pragma once

#include "rules/facts.h"
#include "rules/node.h"

enum function_id {
    FUNCTION_ALL,
    FUNCTION_ANY,
    FUNCTION_CIDR,
    FUNCTION_CIDR6,
    FUNCTION_CONCAT,
    FUNCTION_DECODE_BASE64,
    FUNCTION_ENDS_WITH,
    FUNCTION_HAS_KEY,
    FUNCTION_HAS_VALUE,
    FUNCTION_IS_TIMED_HMAC_VALID,
    FUNCTION_JOIN,
    FUNCTION_LEN,
    FUNCTION_LOOKUP_JSON_INTEGER,
    FUNCTION_LOOKUP_JSON_STRING,
    FUNCTION_LOWER,
    FUNCTION_REGEX_REPLACE,
    FUNCTION_REMOVE_BYTES,
    FUNCTION_SPLIT,
    FUNCTION_STARTS_WITH,
    FUNCTION_SUBSTRING,
    FUNCTION_TO_STRING,
    FUNCTION_UPPER,
    FUNCTION_URL_DECODE,
    FUNCTION_WILDCARD_REPLACE,
};

struct parameter_type {
    unsigned types; /* A set of `rule_type`. */
    bool is_literal;
    int64_t least; /* Of a literal: an integer's value, or a text's length. */
    int64_t most;
    const char *letters; /* If set, all that a literal text may consist of. */
};

struct function {
    enum function_id id;
    const char *name;
    enum rule_type result;
    unsigned fewest;
    unsigned most;
    const struct parameter_type *parameters[6]; /* The last stands for any further ones. */
};

/* NULL if there is no such function. */
const struct function *function_at(size_t index);
const struct function *function_named(struct bytes name);

const struct parameter_type *function_parameter(const struct function *function, size_t position);

/* For one that was checked, but neither `any` nor `all`. With a missing argument it is missing, or false. */
struct rule_value function_call(struct rule_facts *facts, const struct node *node, const struct rule_value *arguments);

static inline bool node_calls(const struct node *node, enum function_id id)
{
    return node->kind == NODE(FUNCTION) && node->function->id == id;
}

static inline bool node_is_quantifier(const struct node *node)
{
    return node_calls(node, FUNCTION_ANY) || node_calls(node, FUNCTION_ALL);
}
