/* Hands patterns in PCRE's syntax, with ModSecurity's options, to RE2. Each gives NULL if RE2 cannot take `source`. */
#pragma once

#include "rules/pattern.h"

struct pattern *compile_exactly(struct bytes source, struct pattern_options options);

/* Does without what needs backtracking. The pattern matches wherever `source` does, and elsewhere too. */
struct pattern *compile_loosely(struct bytes source, struct pattern_options options);
