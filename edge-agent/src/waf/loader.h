/* Checks and compiles the chains of a set that is being loaded. */
#pragma once

#include "base/table.h"
#include "waf/set.h"

struct loader {
    struct waf_set *set;
    struct waf_problem *problem;
    uint32_t number;        /* Of the rule or exemption at hand, or 0. */
    struct table selectors; /* Equal ones are made once, so that each is tried once on a value. */
    size_t selector_count;
    size_t regex_count;
    size_t regex_bytes;
};

/* Each records the problem, and returns false. */
__attribute__((format(printf, 2, 3))) bool loader_refuse(struct loader *loader, const char *format, ...);
bool loader_lack_memory(struct loader *loader);

/* A field of a later contract may narrow what a rule spares, and so it is refused and not passed over. */
bool loader_knows(struct loader *loader, const ProtobufCMessage *message);

/* Zeroed, and in the set's arena. NULL after a refusal. */
void *loader_allocate(struct loader *loader, size_t count, size_t size);

bool load_chain(struct loader *loader, Selvedge__Condition *const *sources, size_t count, struct chain *chain);

/* For exclusions and removals, which can name nothing but a request's values. */
bool load_fields(struct loader *loader, Selvedge__Selector *const *sources, size_t count, struct selectors *fields);

void destroy_matchers(struct waf_set *set);
