/* What the HTTP proxy reads from the store. */
#pragma once

#include "base/address.h"
#include "store/store.h"

enum {
    STORE_MAX_ORIGINS = 64
};

struct store_origin {
    struct ip_address address; /* Its length is 0 if there is a host name. */
    struct bytes hostname;     /* At most 253 printable ASCII characters, without a final dot or a terminator. */
    uint16_t port;
    uint16_t tls_port;
};

struct store_route {
    uint8_t zone_id[STORE_ID_SIZE];
    uint8_t organization_id[STORE_ID_SIZE];
    bool is_unsampled;
    size_t origin_count;
    struct store_origin origins[STORE_MAX_ORIGINS];
    struct bytes balancer; /* Where there are no origins: as in store/balancing.h. */
};

/*
 * Finds a host as a DNS query would: in served zones only, through wildcards, and not at or below a delegation. `host`
 * is text in any case, without a port, and may end in a dot. Fails unless the name has origins, or a
 * balancer that is proxied.
 */
bool store_find_route(const struct store_view *view, struct bytes host, struct store_route *route);

/* The inputs to the rule on origin addresses in edge.proto. What the store lacks is empty. */
struct store_origin_policy {
    struct ip_ranges own_ranges;
    struct ip_ranges platform_allowed;
    struct ip_ranges organization_allowed;
    struct bytes reserved_ports; /* Two bytes each, big-endian. */
};

void store_read_origin_policy(const struct store_view *view, const uint8_t organization_id[static STORE_ID_SIZE],
                              struct store_origin_policy *policy);
