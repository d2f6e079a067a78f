/* One entry's Traffic, checked and compiled. Requests share it, and each keeps the version that it began with. */
#pragma once

#include "rules/program.h"
#include "store/cache.h"
#include "traffic/check.h"

enum {
    MAX_TRAFFIC_MIB = 4
};

enum traffic_phase {
    TRAFFIC_REDIRECTS,
    TRAFFIC_BULK_REDIRECTS,
    TRAFFIC_REWRITES,
    TRAFFIC_REQUEST_HEADERS,
    TRAFFIC_RESPONSE_HEADERS,
    TRAFFIC_PHASE_COUNT,
};

/* Each phase has its own program, since they run at different times. It begins with the rules' conditions. */
struct traffic_rules {
    Selvedge__TrafficRule **items; /* Without their expressions. A text that has no literal is computed. */
    size_t count;
    size_t *first_values; /* For each rule, where its computed texts begin in the program. */
    struct rule_program *program;
};

struct traffic_policy {
    struct cached cached;
    Selvedge__Traffic *message; /* NULL if this stands for a stored entry that will never load. */
    struct traffic_rules phases[TRAFFIC_PHASE_COUNT];
};

/* Whether entries of this kind hold a Traffic. */
bool traffic_has_kind(uint8_t kind);

/* Trusts nothing in `packed`, and keeps no pointer into it. NULL with a fault. */
struct traffic_policy *traffic_policy_load(uint8_t kind, struct bytes packed, struct firewall_fault *fault);

/* Takes NULL. For one that is in no cache. */
void traffic_policy_destroy(struct traffic_policy *policy);

/* Loads it only to see whether it can. */
bool traffic_policy_is_sound(uint8_t kind, struct bytes packed, struct firewall_fault *fault);

/* For other entries' rules: adds a condition that uses neither the body nor the response, and frees it. */
bool traffic_compile_condition(struct rule_program *program, Selvedge__Expression **expression,
                               struct firewall_fault *fault);
