/* Turns expressions, of which it trusts nothing, into nodes. */
#pragma once

#include "rules/node.h"
#include "rules/program.h"

/* The first two are for an expression, and the others for all of a program's. They bound the time that it takes to
 * load. */
enum {
    MAX_EXPRESSION_NODES = 4096,
    MAX_EXPRESSION_DEPTH = 64,
    MAX_PROGRAM_NODES = 65536, /* A member of a set counts as one. */
    MAX_PROGRAM_TEXT = 1 << 20,
    MAX_PROGRAM_REGEXES = 256,
    MAX_PROGRAM_REGEX_SIZE = 30000,
};

/* What loaded nodes live in. Zero it and set the arena's limit. */
struct node_pool {
    struct arena arena;
    struct held_regex *regexes;
    size_t regex_memory;
    size_t slot_count;
};

void node_pool_clear(struct node_pool *pool);

/* NULL without memory. */
struct loader *loader_create(struct node_pool *pool);

/* Takes NULL. The nodes stay. */
void loader_destroy(struct loader *loader);

/* The root, or NULL with a fault. */
const struct node *loader_load(struct loader *loader, const Selvedge__Expression *expression, struct rule_fault *fault);
