/* What is known while one request is held against one plan. */
#pragma once

#include "waf/set.h"

enum {
    SCRATCH_SIZE = 16 * 1024
};

/* A value that a condition matched. */
struct hit {
    struct value value;
    struct bytes text; /* As it was compared. */
    struct hit *next;
};

struct hits {
    struct hit *first;
    struct hit *last;
    size_t count;
};

/* Fields that some rules are not to see in this request. */
struct sparing {
    const struct removal *removal;
    struct sparing *next;
};

struct inspection {
    const struct waf_set *set;
    struct work work;
    struct arena arena;
    struct collections collections;
    struct rule_mask running;
    struct sparing *sparings;

    /* For the forms of the one value at hand. */
    size_t scratch_used;
    struct arena more_scratch;
    _Alignas(16) uint8_t scratch[SCRATCH_SIZE];
};

void inspection_begin(struct inspection *inspection, const struct waf_plan *plan, int64_t budget);
void inspection_end(struct inspection *inspection);

/* Where there is no room these give NULL, or do nothing, and work has run out. */
void *inspection_allocate(struct inspection *inspection, size_t size);
void *scratch_allocate(struct inspection *inspection, size_t size);
void add_hit(struct inspection *inspection, struct hits *hits, const struct value *value, struct bytes text);

/* `removal` must outlive the inspection. */
void inspection_remove(struct inspection *inspection, const struct removal *removal);

/* The result is in the scratch. If work runs out it is `text`. */
struct bytes scratch_transform(struct inspection *inspection, unsigned kind, struct bytes text);
void scratch_clear(struct inspection *inspection);
