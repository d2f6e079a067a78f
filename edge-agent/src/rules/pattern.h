/* Regular expressions in RE2's syntax, over bytes and not UTF-8. Matching takes time in proportion to the text. */
#pragma once

#include "base/bytes.h"

enum {
    PATTERN_REASON_SIZE = 160,
    PATTERN_MAX_GROUPS = 10, /* The whole match is the first. */
    PATTERN_MAX_LITERALS = 256,
};

struct pattern_options {
    bool ignores_case;
    bool dot_matches_newline;
    bool captures; /* Otherwise groups only group, which is cheaper. */
    /* For the program and for what it remembers between matches. A program that does not fit is refused. */
    size_t memory;
};

/* A failure is a lack of memory, and says nothing of the text. */
enum pattern_result {
    PATTERN_ABSENT,
    PATTERN_FOUND,
    PATTERN_FAILED,
};

/* NULL with a reason, which is empty if memory ran out. */
struct pattern *pattern_compile(struct bytes source, struct pattern_options options, char reason[PATTERN_REASON_SIZE]);

/* Takes NULL. */
void pattern_destroy(struct pattern *pattern);

/* In instructions. Most texts cost a step for each byte, but the worst cost one for each byte and instruction. */
size_t pattern_size(const struct pattern *pattern);
size_t pattern_group_count(const struct pattern *pattern);

/*
 * Looks for the leftmost match. `groups` gets the match and then its first captures, as parts of `text`; one that took
 * no part has no `data`. A `count` of 0 is fastest, and one above 1 is slowest.
 */
enum pattern_result pattern_find(const struct pattern *pattern, struct bytes text, struct bytes *groups, size_t count);

/*
 * Texts of at least `shortest` bytes, of which every match holds one if ASCII case is ignored. They are in lower case,
 * and live as long as the pattern. Gives how many, which is 0 if none are known. Ask only once.
 */
size_t pattern_literals(struct pattern *pattern, size_t shortest, struct bytes literals[PATTERN_MAX_LITERALS]);
