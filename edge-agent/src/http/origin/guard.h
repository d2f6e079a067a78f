/* Which addresses a tenant may use as an origin. The rule is stated with Platform in edge.proto. */
#pragma once

#include "store/route.h"

/* An IPv4-mapped address as the IPv4 address that it is, and any other as it stands. */
struct ip_address origin_unmapped(const struct ip_address *address);

bool origin_is_allowed(const struct store_origin_policy *policy, const struct ip_address *address, uint16_t port);
