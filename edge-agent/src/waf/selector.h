/* Picks values out of a request by their collection and name. */
#pragma once

#include "base/writer.h"
#include "waf/collections.h"
#include "waf/matcher.h"

/* As Selector in managed.proto. */
struct selector {
    uint8_t collection;
    struct bytes name;
    const struct matcher *name_pattern;
    const struct matcher *value_pattern;
    bool is_count;
    uint8_t group;
    struct bytes prefix;
    struct bytes suffix;
};

struct selectors {
    const struct selector **items;
    size_t count;
};

static inline bool selects(const struct selector *selector, const struct value *value, struct work *work)
{
    if (selector->collection != value->collection && selector->collection != value->narrower)
        return false;
    if (selector->value_pattern && !matcher_find(selector->value_pattern, value->text, NULL, 0, work))
        return false;
    if (selector->name_pattern)
        return matcher_find(selector->name_pattern, value->name, NULL, 0, work);
    return !selector->name.length || bytes_equal_ignoring_case(selector->name, value->name);
}

bool any_selects(struct selectors selectors, const struct value *value, struct work *work);

/* A field is written as in ARGS:note. The selector points into `field`. */
void write_field(struct writer *out, const struct value *value);
bool read_field(struct bytes field, struct selector *selector);
