#include "http/origin/guard.h"

#define V4(prefix_length, ...)            \
    {                                     \
        {4, {__VA_ARGS__}}, prefix_length \
    }
#define V6(prefix_length, ...)             \
    {                                      \
        {16, {__VA_ARGS__}}, prefix_length \
    }

static const struct ip_range mapped = V6(96, [10] = 0xff, 0xff);
static const struct ip_range nat64 = V6(96, 0x00, 0x64, 0xff, 0x9b);
static const struct ip_range six_to_four = V6(16, 0x20, 0x02);
static const struct ip_range ipv6_unicast = V6(3, 0x20);

/* From IANA's registries of special-purpose addresses. */
static const struct ip_range not_global[] = {
    V4(8, 0),                       /* this network */
    V4(8, 10),                      /* private */
    V4(10, 100, 64),                /* carrier-grade NAT */
    V4(8, 127),                     /* loopback */
    V4(16, 169, 254),               /* link-local, where clouds keep their metadata */
    V4(12, 172, 16),                /* private */
    V4(24, 192, 0, 0),              /* protocol assignments */
    V4(24, 192, 0, 2),              /* documentation */
    V4(24, 192, 88, 99),            /* 6to4 relays */
    V4(16, 192, 168),               /* private */
    V4(15, 198, 18),                /* benchmarking */
    V4(24, 198, 51, 100),           /* documentation */
    V4(24, 203, 0, 113),            /* documentation */
    V4(3, 224),                     /* multicast, reserved and broadcast */
    V6(23, 0x20, 0x01),             /* protocol assignments, with Teredo */
    V6(32, 0x20, 0x01, 0x0d, 0xb8), /* documentation */
    V6(16, 0x20, 0x02),             /* 6to4 */
    V6(20, 0x3f, 0xff),             /* documentation */
};

static struct ip_address ipv4_at(const struct ip_address *address, size_t offset)
{
    struct ip_address inner = {.length = 4};
    memcpy(inner.bytes, address->bytes + offset, 4);
    return inner;
}

struct ip_address origin_unmapped(const struct ip_address *address)
{
    return ip_range_contains(&mapped, address) ? ipv4_at(address, 12) : *address;
}

/* Where a packet ends up once a translator or a tunnel has carried it. */
static struct ip_address final_destination(const struct ip_address *address)
{
    if (ip_range_contains(&nat64, address))
        return ipv4_at(address, 12);
    return ip_range_contains(&six_to_four, address) ? ipv4_at(address, 2) : *address;
}

static bool is_unspecified(const struct ip_address *address)
{
    static const uint8_t zeros[sizeof address->bytes];
    return memcmp(address->bytes, zeros, address->length) == 0;
}

static bool is_global(const struct ip_address *address)
{
    return (address->length == 4 || ip_range_contains(&ipv6_unicast, address)) &&
           !ip_ranges_contain((struct ip_ranges){not_global, COUNT_OF(not_global)}, address);
}

static bool is_reserved(struct bytes ports, uint16_t port)
{
    for (size_t at = 0; at + 2 <= ports.length; at += 2)
        if (load_u16(ports.data + at) == port)
            return true;
    return false;
}

bool origin_is_allowed(const struct store_origin_policy *policy, const struct ip_address *address, uint16_t port)
{
    struct ip_address target = origin_unmapped(address);
    /* Connecting to it reaches this machine, under a name that no range of ours need cover. */
    if (is_unspecified(&target))
        return false;
    struct ip_address destination = final_destination(&target);
    bool is_own = ip_ranges_contain(policy->own_ranges, &target) || ip_ranges_contain(policy->own_ranges, &destination);
    if (is_own && is_reserved(policy->reserved_ports, port))
        return false;
    if (ip_ranges_contain(policy->platform_allowed, &target) ||
        ip_ranges_contain(policy->organization_allowed, &target))
        return true;
    return !is_own && is_global(ip_range_contains(&nat64, &target) ? &destination : &target);
}
