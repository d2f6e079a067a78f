/* A pattern in PCRE's syntax, with ModSecurity's options. RE2 runs it if it can, in linear time; if not, PCRE2 does. */
#pragma once

#include "rules/pattern.h"
#include "waf/work.h"

struct matcher {
    struct pattern *linear;
    struct backtracker *backtracker; /* With neither, it takes the whole of any text. */
};

/* On failure `reason` says why, or is empty if memory ran out. Either way `matcher` is to be destroyed. */
bool matcher_compile(struct matcher *matcher, struct bytes source, struct pattern_options options,
                     char reason[PATTERN_REASON_SIZE]);
void matcher_destroy(struct matcher *matcher);

/* As pattern_find. If work runs out, nothing is found. */
bool matcher_find(const struct matcher *matcher, struct bytes text, struct bytes *groups, size_t count,
                  struct work *work);
