#include "base/address.h"

#include <arpa/inet.h>
#include <stdio.h>

bool ip_address_from_bytes(struct bytes bytes, struct ip_address *address)
{
    if (bytes.length != 4 && bytes.length != 16)
        return false;
    *address = (struct ip_address){.length = (uint8_t)bytes.length};
    memcpy(address->bytes, bytes.data, bytes.length);
    return true;
}

bool ip_address_parse(const char *text, struct ip_address *address)
{
    bool is_v6 = strchr(text, ':');
    *address = (struct ip_address){.length = is_v6 ? 16 : 4};
    return inet_pton(is_v6 ? AF_INET6 : AF_INET, text, address->bytes) == 1;
}

const char *ip_address_format(const struct ip_address *address, char text[static INET6_ADDRSTRLEN])
{
    return inet_ntop(address->length == 4 ? AF_INET : AF_INET6, address->bytes, text, INET6_ADDRSTRLEN);
}

struct ip_address ip_address_unmapped(struct ip_address address)
{
    static const uint8_t prefix[] = {[10] = 0xff, [11] = 0xff};
    struct ip_address plain = address;
    if (address.length == 16 && memcmp(address.bytes, prefix, sizeof prefix) == 0)
        ip_address_from_bytes(bytes_of(address.bytes + sizeof prefix, 4), &plain);
    return plain;
}

bool ip_range_parse(const char *text, struct ip_range *range)
{
    char host[INET6_ADDRSTRLEN] = "";
    size_t length = strcspn(text, "/");
    if (length >= sizeof host)
        return false;
    memcpy(host, text, length);
    if (!ip_address_parse(host, &range->address))
        return false;
    uint64_t bits = (uint64_t)range->address.length * 8;
    if (text[length] && !bytes_to_number(bytes_of_text(text + length + 1), bits, &bits))
        return false;
    range->prefix_length = (uint8_t)bits;
    return true;
}

bool ip_range_contains(const struct ip_range *range, const struct ip_address *address)
{
    size_t whole_bytes = range->prefix_length / 8;
    unsigned spare_bits = range->prefix_length % 8;
    if (range->address.length != address->length || range->prefix_length > address->length * 8)
        return false;
    if (memcmp(range->address.bytes, address->bytes, whole_bytes) != 0)
        return false;
    return !spare_bits || (range->address.bytes[whole_bytes] ^ address->bytes[whole_bytes]) >> (8 - spare_bits) == 0;
}

bool ip_ranges_contain(struct ip_ranges ranges, const struct ip_address *address)
{
    for (size_t i = 0; i < ranges.count; i++)
        if (ip_range_contains(&ranges.items[i], address))
            return true;
    return false;
}

union endpoint endpoint_of(const struct ip_address *address, uint16_t port)
{
    union endpoint endpoint = {.v6 = {0}};
    if (address->length == 4) {
        endpoint.v4.sin_family = AF_INET;
        endpoint.v4.sin_port = htons(port);
        memcpy(&endpoint.v4.sin_addr, address->bytes, 4);
    } else {
        endpoint.v6.sin6_family = AF_INET6;
        endpoint.v6.sin6_port = htons(port);
        memcpy(&endpoint.v6.sin6_addr, address->bytes, 16);
    }
    return endpoint;
}

struct ip_address endpoint_address(const union endpoint *endpoint)
{
    struct ip_address address;
    bool is_v4 = endpoint->any.sa_family == AF_INET;
    ip_address_from_bytes(is_v4 ? bytes_of(&endpoint->v4.sin_addr, 4) : bytes_of(&endpoint->v6.sin6_addr, 16),
                          &address);
    return address;
}

uint16_t endpoint_port(const union endpoint *endpoint)
{
    return ntohs(endpoint->any.sa_family == AF_INET ? endpoint->v4.sin_port : endpoint->v6.sin6_port);
}

socklen_t endpoint_size(const union endpoint *endpoint)
{
    return endpoint->any.sa_family == AF_INET ? sizeof endpoint->v4 : sizeof endpoint->v6;
}

bool endpoint_parse(const char *text, union endpoint *endpoint)
{
    const char *colon = strrchr(text, ':');
    uint64_t port;
    if (!colon || !bytes_to_number(bytes_of_text(colon + 1), UINT16_MAX, &port) || !port)
        return false;

    bool bracketed = text[0] == '[' && colon[-1] == ']';
    size_t length = (size_t)(colon - text) - (bracketed ? 2 : 0);
    char host[INET6_ADDRSTRLEN] = "";
    if (length >= sizeof host)
        return false;
    memcpy(host, text + bracketed, length);

    struct ip_address address;
    if (!ip_address_parse(host, &address) || bracketed != (address.length == 16))
        return false;
    *endpoint = endpoint_of(&address, (uint16_t)port);
    return true;
}

const char *endpoint_format(const union endpoint *endpoint, char text[static ENDPOINT_TEXT_SIZE])
{
    struct ip_address address = endpoint_address(endpoint);
    char host[INET6_ADDRSTRLEN];
    snprintf(text, ENDPOINT_TEXT_SIZE, address.length == 4 ? "%s:%u" : "[%s]:%u", ip_address_format(&address, host),
             endpoint_port(endpoint));
    return text;
}
