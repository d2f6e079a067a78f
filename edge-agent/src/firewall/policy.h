/* One scope's Firewall, checked and compiled. Requests share it, and each keeps the version that it began with. */
#pragma once

#include "firewall/check.h"
#include "rules/program.h"
#include "store/cache.h"
#include "waf/waf.h"

enum {
    MAX_FIREWALL_MIB = 4
};

struct firewall_rule {
    const Selvedge__Rule *message; /* Without its expressions, which are in the program. */
    size_t ruleset_end;            /* The position after its ruleset's last rule. */
    size_t next_heeded;            /* Of the first rule from here on that has a part to play even if it is false. */
    struct waf_plan *plan;         /* Of an EXECUTE. Made on first use, and again when the set has changed. */

    /* Of a rate limit. The numbers are places in the program. */
    size_t first_characteristic;
    size_t counting_expression;
    bool has_counting_expression;
    bool counts_responses;
    bool counts_by_body;
};

/* The rules' conditions are consecutive in the program. */
struct firewall_rules {
    struct firewall_rule *items;
    size_t count;
    size_t first_condition;
};

struct firewall_policy {
    struct cached cached;
    Selvedge__Firewall *message;
    struct rule_program *program; /* NULL if there are no rules. */
    struct firewall_rules phases[PHASE_COUNT];
    size_t skip_count;
    bool has_score_headers;
};

/* Trusts nothing in `packed`, and keeps no pointer into it. NULL with a fault. */
struct firewall_policy *firewall_policy_load(struct bytes packed, struct firewall_fault *fault);

/* Takes NULL. For one that is in no cache. */
void firewall_policy_destroy(struct firewall_policy *policy);

/* The same for a ManagedSet. */
struct waf_set *firewall_set_load(struct bytes packed, struct firewall_fault *fault);

/* The defaults if it has none, or is NULL. */
const Selvedge__FirewallSettings *firewall_settings(const struct firewall_policy *policy);
bool firewall_merges_slashes(const struct firewall_policy *policy);
