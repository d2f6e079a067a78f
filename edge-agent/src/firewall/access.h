/* IP access rules. Each is an entry of its own, found by the target in its key. */
#pragma once

#include "base/bytes.h"
#include "proto/firewall.pb-c.h"

/* The first byte of a target. */
enum {
    TARGET_IPV4 = 1,
    TARGET_IPV6,
    TARGET_AS_NUMBER,
    TARGET_COUNTRY,
};

bool access_target_is_valid(struct bytes target);
bool access_rule_is_valid(const Selvedge__AccessRule *rule);

/* Of the rules that match a request, the one of the highest rank counts. 0 for an action that they cannot have. */
unsigned access_rank(Selvedge__Action action);
