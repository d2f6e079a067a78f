/* An expression as it is kept once checked. Equal parts of a program's expressions are one node. */
#pragma once

#include "base/table.h"
#include "proto/rules.pb-c.h"
#include "rules/ranges.h"
#include "rules/regex.h"
#include "rules/wildcard.h"

#define NODE(kind) SELVEDGE__NODE__KIND__##kind

enum {
    MAX_ARGUMENTS = 32,
    NO_SLOT = UINT16_MAX,
};

/* Each is a bit, so that they make sets. */
enum rule_type {
    TYPE_BOOLEAN = 1 << 0,
    TYPE_INTEGER = 1 << 1,
    TYPE_TEXT = 1 << 2,
    TYPE_BOOLEANS = 1 << 3,
    TYPE_INTEGERS = 1 << 4,
    TYPE_TEXTS = 1 << 5,
    TYPE_ADDRESS = 1 << 6,
    TYPE_MAP = 1 << 7,

    ELEMENT_TYPES = TYPE_BOOLEAN | TYPE_INTEGER | TYPE_TEXT,
    ARRAY_TYPES = TYPE_BOOLEANS | TYPE_INTEGERS | TYPE_TEXTS,
    ARRAY_SHIFT = 3, /* From an element's type to its array's. */
};

struct members {
    size_t count;
    struct bytes *texts; /* Ascending. */
    struct range *ranges;
    struct range_set merged;
};

struct node {
    Selvedge__Node__Kind kind;
    enum rule_type type; /* That of EACH is an element's, though it evaluates to the array. */
    uint8_t needs;       /* A set of `rule_need`. */
    uint8_t depth;
    bool is_mapped; /* Its first operand is an EACH, so it gives an array. */
    uint16_t slot;  /* Where a run keeps its value, if it is costly and has several users. */
    uint32_t operand_count;
    const struct node **operands;
    struct rule_value literal; /* Also an INDEX's number, a KEY's text and a list's id. */
    union {
        const struct field *field;
        const struct function *function;
        const struct members *members;
    };
    union {
        const struct regex *regex;
        const struct wildcard *wildcard;
    };
    struct table_entry entry;
};

static inline bool node_is_literal(const struct node *node)
{
    return node->kind >= NODE(TEXT) && node->kind <= NODE(BOOLEAN);
}

static inline bool node_is_logical(const struct node *node)
{
    return node->kind >= NODE(NOT) && node->kind <= NODE(XOR);
}

static inline bool node_is_comparison(const struct node *node)
{
    return node->kind >= NODE(EQUAL) && node->kind <= NODE(IN_LIST);
}
