/* IP addresses, ranges of them, and socket addresses. */
#pragma once

#include "base/bytes.h"

#include <netinet/in.h>

/* These two consist of bytes alone, so they can be read where they lie in the store. Unused bytes are zero. */
struct ip_address {
    uint8_t length; /* 4 or 16 */
    uint8_t bytes[16];
};

struct ip_range {
    struct ip_address address;
    uint8_t prefix_length;
};

struct ip_ranges {
    const struct ip_range *items;
    size_t count;
};

/* An address with a port, as the socket calls take it. */
union endpoint {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

enum {
    ENDPOINT_TEXT_SIZE = INET6_ADDRSTRLEN + sizeof "[]:65535"
};

/* Fails unless there are 4 or 16 bytes. */
bool ip_address_from_bytes(struct bytes bytes, struct ip_address *address);
bool ip_address_parse(const char *text, struct ip_address *address);
const char *ip_address_format(const struct ip_address *address, char text[static INET6_ADDRSTRLEN]);

/* The IPv4 address that one such as ::ffff:192.0.2.1 stands for. Any other as it is. */
struct ip_address ip_address_unmapped(struct ip_address address);

/* Reads "192.0.2.0/24", "2001:db8::/32" or a single address. */
bool ip_range_parse(const char *text, struct ip_range *range);

/* An IPv4 range holds no IPv6 address, not even a mapped one. */
bool ip_range_contains(const struct ip_range *range, const struct ip_address *address);
bool ip_ranges_contain(struct ip_ranges ranges, const struct ip_address *address);

union endpoint endpoint_of(const struct ip_address *address, uint16_t port);
struct ip_address endpoint_address(const union endpoint *endpoint);
uint16_t endpoint_port(const union endpoint *endpoint);
socklen_t endpoint_size(const union endpoint *endpoint);

/* Reads "192.0.2.1:53" or "[2001:db8::1]:53". Port 0 is refused. */
bool endpoint_parse(const char *text, union endpoint *endpoint);
const char *endpoint_format(const union endpoint *endpoint, char text[static ENDPOINT_TEXT_SIZE]);
