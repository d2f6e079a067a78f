/* A condition's comparison, which SecLang calls its operator. */
#pragma once

#include "proto/managed.pb-c.h"
#include "waf/matcher.h"
#include "waf/phrases.h"

#define COMPARISON(name) SELVEDGE__CONDITION__COMPARISON__##name

struct comparison {
    Selvedge__Condition__Comparison kind;
    bool is_negated;
    struct bytes argument;
    const struct matcher *matcher;
    const struct phrases *phrases;
    const bool *allows_byte;
};

/*
 * `argument` stands in for the comparison's own. If `found` is not NULL it gets the part of `text` that is to blame,
 * which can cost more. If work runs out, nothing matches.
 */
bool comparison_matches(const struct comparison *comparison, struct bytes argument, struct bytes text,
                        struct bytes *found, struct work *work);
