/* What the edge demands of a Firewall, apart from its expressions. */
#pragma once

#include "firewall/fault.h"
#include "proto/firewall.pb-c.h"

/* In the order in which their rules are tried. */
enum firewall_scope {
    SCOPE_PLATFORM,
    SCOPE_ORGANIZATION,
    SCOPE_ZONE,
    SCOPE_COUNT,
};

enum firewall_phase {
    PHASE_CUSTOM,
    PHASE_RATE_LIMITS,
    PHASE_MANAGED,
    PHASE_COUNT,
};

enum {
    MAX_PHASE_RULES = 2000,
    MAX_CHARACTERISTICS = 8,
};

static inline bool action_is_challenge(Selvedge__Action action)
{
    return action == SELVEDGE__ACTION__CHALLENGE || action == SELVEDGE__ACTION__JS_CHALLENGE ||
           action == SELVEDGE__ACTION__MANAGED_CHALLENGE;
}

/* `following` is how many rules come after it that a group could hold. */
bool check_rule(const Selvedge__Rule *rule, enum firewall_phase phase, size_t following, struct firewall_fault *fault);

bool check_settings(const Selvedge__FirewallSettings *settings, struct firewall_fault *fault);

/* That it has nothing which would be ignored in that scope. */
bool check_scope(const Selvedge__Firewall *firewall, enum firewall_scope scope, struct firewall_fault *fault);
