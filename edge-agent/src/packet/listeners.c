#include "packet/listeners.h"

#include "base/log.h"
#include "packet/maps.h"

#include <errno.h>
#include <ifaddrs.h>
#include <stdlib.h>

struct listed {
    struct listener_key key;
    uint8_t role;
};

struct listener_set {
    struct listed items[MAX_LISTENERS];
    enum listener_role role; /* Of those being added. */
    size_t count;
    bool overflowed;
};

static bool is_wildcard(const union endpoint *endpoint)
{
    if (endpoint->any.sa_family == AF_INET6)
        return IN6_IS_ADDR_UNSPECIFIED(&endpoint->v6.sin6_addr);
    return endpoint->v4.sin_addr.s_addr == INADDR_ANY;
}

static bool is_loopback(const union endpoint *endpoint)
{
    if (endpoint->any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&endpoint->v6.sin6_addr);
    return ntohl(endpoint->v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

/* The kernel keeps a loopback listener from the network, and so must XDP. */
static void add_listener(struct listener_set *set, const union endpoint *host, uint16_t port, uint16_t protocol)
{
    if (is_loopback(host))
        return;
    struct ip_address address = endpoint_address(host);
    struct listener_key key = {packet_address_of(bytes_of(address.bytes, address.length)), port, protocol};
    if (set->count < MAX_LISTENERS)
        set->items[set->count++] = (struct listed){key, (uint8_t)set->role};
    else
        set->overflowed = true;
}

static void add_endpoints(struct listener_set *set, const union endpoint *endpoints, size_t count, uint16_t protocol,
                          const struct ifaddrs *addresses)
{
    for (const union endpoint *endpoint = endpoints; count--; endpoint++) {
        if (!is_wildcard(endpoint)) {
            add_listener(set, endpoint, endpoint_port(endpoint), protocol);
            continue;
        }
        for (const struct ifaddrs *each = addresses; each; each = each->ifa_next)
            if (each->ifa_addr && each->ifa_addr->sa_family == endpoint->any.sa_family)
                add_listener(set, (const union endpoint *)each->ifa_addr, endpoint_port(endpoint), protocol);
    }
}

static int compare_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct listener_key));
}

static bool is_in_set(const void *key, const void *context)
{
    const struct listener_set *set = context;
    return bsearch(key, set->items, set->count, sizeof *set->items, compare_keys);
}

static bool write_set(int map, struct listener_set *set)
{
    qsort(set->items, set->count, sizeof *set->items, compare_keys);
    bool is_written = map_prune(map, is_in_set, set);
    for (size_t i = 0; is_written && i < set->count; i++)
        is_written = map_put_byte(map, &set->items[i].key, set->items[i].role);
    return is_written;
}

void listeners_refresh(int map, const struct config *config)
{
    struct ifaddrs *addresses;
    struct listener_set *set = calloc(1, sizeof *set);
    if (!set || getifaddrs(&addresses) != 0) {
        log_error("cannot list this machine's addresses for XDP: %s", strerror(errno));
        free(set);
        return;
    }
    set->role = LISTENS_FOR_DNS;
    add_endpoints(set, config->dns.items, config->dns.count, IPPROTO_UDP, addresses);
    add_endpoints(set, config->dns.items, config->dns.count, IPPROTO_TCP, addresses);
    set->role = LISTENS_AS_PROXY;
    add_endpoints(set, config->http.items, config->http.count, IPPROTO_TCP, addresses);
    add_endpoints(set, config->https.items, config->https.count, IPPROTO_TCP, addresses);
    add_endpoints(set, config->spectrum.endpoints, config->spectrum.count, IPPROTO_TCP, addresses);
    add_endpoints(set, config->spectrum.endpoints, config->spectrum.count, IPPROTO_UDP, addresses);
    freeifaddrs(addresses);
    if (set->overflowed)
        log_warning("XDP takes only %d pairs of address and listener: the others are left to sockets", MAX_LISTENERS);
    if (!write_set(map, set))
        log_error("cannot tell XDP the listeners: %s", strerror(errno));
    free(set);
}
