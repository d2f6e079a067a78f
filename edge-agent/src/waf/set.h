/* A managed set as it is run, and a plan for running it. Neither changes once it is made. */
#pragma once

#include "store/format.h"
#include "waf/comparison.h"
#include "waf/rule_mask.h"
#include "waf/selector.h"

enum {
    MAX_TRANSFORMATIONS = 12,
    MAX_PROFILES = 64,
};

/* These follow their messages in managed.proto. */
struct condition {
    struct selectors targets;
    struct selectors excluded;
    collection_set collections; /* Of the targets that are no counts. */
    bool has_counts;
    uint8_t transformations[MAX_TRANSFORMATIONS];
    size_t transformation_count;
    bool judges_every_step;
    bool wants_no_match;
    struct comparison comparison;
    const struct selector *argument_tail;
};

struct chain {
    struct condition *conditions;
    size_t count;
    collection_set collections; /* All that it reads. */
};

struct managed_rule {
    const Selvedge__ManagedRule *source;
    struct chain chain;
};

struct removal {
    struct rule_mask rules;
    struct selectors fields;
};

struct exemption {
    size_t profile; /* A position in the set's. */
    struct chain chain;
    struct removal *removals;
    size_t removal_count;
};

struct waf_set {
    size_t references;
    struct arena arena;
    struct managed_rule *rules;
    size_t rule_count;
    struct rule_mask scoring;
    struct bytes judge_id;
    struct exemption *exemptions;
    size_t exemption_count;
    const char *profiles[MAX_PROFILES]; /* The first has no name, and is always on. */
    size_t profile_count;
    struct owned_matcher *matchers;
    struct sieve *sieve;
};

struct waf_plan {
    struct waf_set *set;
    struct rule_mask running;
    struct rule_mask sieved; /* The others run plainly from the start. */
    uint64_t profiles;
    collection_set collections;
    uint32_t threshold;
    uint8_t judge_action;
    uint8_t actions[]; /* For each rule. Unspecified for one that counts towards the threshold. */
};

/* The position of the rule with this id, or `rule_count`. */
size_t set_find_rule(const struct waf_set *set, struct bytes id);

/* BLOCK, a challenge or LOG. */
bool action_is_a_verdict(Selvedge__Action action);

static inline bool condition_captures(const struct condition *condition)
{
    return condition->comparison.matcher && !condition->comparison.is_negated && !condition->wants_no_match;
}
