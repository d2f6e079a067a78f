/* What a policy makes of one request. It knows no socket, no store and no clock. */
#pragma once

#include "cache_rules/policy.h"

struct cache_decision {
    struct cache_settings settings;
    struct bytes device_type; /* Empty unless the key has it. The origin must then be told. */
};

/*
 * `request` is as the origin will get it, and `now` in seconds. The facts, with their arena and budget, are needed only
 * if the policy has rules. The decision points into `arena` and the request. Fails if the budget or memory runs out.
 */
bool cache_policy_decide(const struct cache_policy *policy, const struct http_request *request, uint64_t now,
                         struct rule_facts *facts, struct arena *arena, struct cache_decision *decision);
