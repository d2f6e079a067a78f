/* What regex_replace and wildcard_replace put in a match's place: `${1}` to `${8}` are captures, and `$$` is `$`. */
#pragma once

#include "rules/facts.h"
#include "rules/regex.h"
#include "rules/value.h"
#include "rules/wildcard.h"

/* Why it cannot be used with that many captures, or NULL. */
const char *replacement_check(struct bytes replacement, size_t capture_count);

/* These two replace the first match, if there is one. Missing if the budget is exhausted. */
struct rule_value replace_by_regex(struct rule_facts *facts, struct bytes text, const struct regex *regex,
                                   struct bytes replacement);
struct rule_value replace_by_wildcard(struct rule_facts *facts, struct bytes text, const struct wildcard *wildcard,
                                      struct bytes replacement);
