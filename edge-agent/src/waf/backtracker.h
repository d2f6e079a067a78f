/* Runs the patterns that RE2 refuses. PCRE2 pays for each step, and starts only where RE2 finds a looser form of them.
 */
#pragma once

#include "rules/pattern.h"
#include "waf/work.h"

/* As pattern_compile. */
struct backtracker *backtracker_compile(struct bytes source, struct pattern_options options,
                                        char reason[PATTERN_REASON_SIZE]);
void backtracker_destroy(struct backtracker *backtracker);

/* As pattern_find. It also fails if it would cost more than is left, or than is allowed on `text`. */
enum pattern_result backtracker_find(const struct backtracker *backtracker, struct bytes text, struct bytes *groups,
                                     size_t count, struct work *work);
