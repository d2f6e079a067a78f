/* Who is asking: the peer, or whoever a chain of trusted proxies says. */
#pragma once

#include "base/address.h"
#include "http/message.h"
#include "proto/firewall.pb-c.h"

struct proxy_trust {
    struct ip_ranges of_edge;
    const Selvedge__FirewallSettings *of_zone;
};

/*
 * Walks X-Forwarded-For from the right for as long as the hop that wrote it is trusted. An item that is no address ends
 * the walk at the proxy that passed it on.
 */
struct ip_address http_find_client(struct ip_address peer, const struct http_fields *fields, struct proxy_trust trust);
