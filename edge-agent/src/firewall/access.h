/* IP access rules. Each is an entry of its own, found by the target in its key. */
#pragma once

#include "proto/firewall.pb-c.h"
#include "rules/geo.h"

/* The first byte of a target. */
enum {
    TARGET_IPV4 = 1,
    TARGET_IPV6,
    TARGET_AS_NUMBER,
    TARGET_COUNTRY,
};

/* All that a rule may name to match one client, the narrowest first. */
struct access_targets {
    size_t count;
    struct {
        uint8_t length;
        uint8_t bytes[1 + 16];
    } items[6];
};

struct access_targets access_targets_of(const struct ip_address *client, struct geo_place place);

static inline struct bytes access_target(const struct access_targets *targets, size_t index)
{
    return bytes_of(targets->items[index].bytes, targets->items[index].length);
}

bool access_target_is_valid(struct bytes target);
bool access_rule_is_valid(const Selvedge__AccessRule *rule);

/* Of the rules that match a request, the one of the highest rank counts. 0 for an action that they cannot have. */
unsigned access_rank(Selvedge__Action action);
