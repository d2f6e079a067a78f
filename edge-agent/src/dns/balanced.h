/* Finds the balancer that a name's addresses come from. */
#pragma once

#include "balancing/addresses.h"

struct balanced_name {
    const uint8_t *organization_id;
    struct store_balancer balancer;
};

/* For a name in `zone` whose node's addresses are UNRESOLVED. Fails if that is all there is to it. */
bool dns_find_balancer(const struct store_view *view, const struct store_zone *zone, struct bytes path,
                       struct balanced_name *name);
