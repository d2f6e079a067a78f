/* The fields of the language. The backend has the same table, and a test holds the two together. */
#pragma once

#include "rules/facts.h"
#include "rules/node.h"
#include "rules/program.h"

struct field {
    const char *name;
    enum rule_type type;
    struct rule_value (*read)(struct rule_facts *facts, unsigned variant);
    unsigned variant; /* Tells apart the fields that share a reader. */
    unsigned needs;   /* A set of `rule_need`. */
};

/* NULL if there is no such field. */
const struct field *field_at(size_t index);
const struct field *field_named(struct bytes name);

/* Whether it cannot be read until the facts have the body. */
bool field_awaits_body(const struct field *field, const struct rule_facts *facts);

/* It lasts as long as the facts' arena. Missing if the budget is exhausted. */
const struct rule_value *field_read(const struct field *field, struct rule_facts *facts);

/* The map of which `field` is the `.values`, or NULL. */
const struct field *field_map_behind(const struct field *field);

/* Whether most of a site's requests have the same value in it, so that finding a given one there says little. */
bool field_is_monotonous(const struct field *field);
