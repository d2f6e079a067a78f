/* Expressions as the backend would send them, built operands first. */
#pragma once

#include "base/arena.h"
#include "rules/loader.h"

enum {
    TREE_ROOM = MAX_EXPRESSION_NODES + 1
};

struct tree {
    struct arena *arena;
    Selvedge__Expression expression;
    size_t unused_count;
    uint32_t unused[TREE_ROOM];
    Selvedge__Node *nodes[TREE_ROOM];
};

struct tree *tree_create(struct arena *arena);

/* Its operands are the last `operand_count` nodes that have no user yet. */
Selvedge__Node *tree_add(struct tree *tree, Selvedge__Node__Kind kind, size_t operand_count, struct bytes text);

/* Over the last node. The caller fills in the members. */
Selvedge__Node *tree_add_set(struct tree *tree, size_t member_count);

/*
 * Adds nodes that are written in postfix, with spaces between them: a field's name, `'text`, `#number`, `function/2`,
 * or a kind with its operands' count and any text, as in `EQUAL/2` and `KEY/1:accept`.
 */
struct tree *tree_write(struct tree *tree, const char *postfix);

static inline ProtobufCBinaryData field_of_bytes(struct bytes bytes)
{
    return (ProtobufCBinaryData){bytes.length, bytes.length ? (uint8_t *)bytes.data : NULL};
}
