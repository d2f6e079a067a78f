#include "http/delivery/delivery.h"

#include <openssl/sha.h>

enum {
    NETWORK_BYTES = 8
};

/*
 * In 240.0.0.0/4, which no real visitor has. It depends on the /64 alone, so it is the same on every edge and outlasts
 * a device's temporary addresses.
 */
static bool find_stand_in(const struct ip_address *client, struct ip_address *stand_in)
{
    uint8_t hash[SHA256_DIGEST_LENGTH];
    if (!SHA256(client->bytes, NETWORK_BYTES, hash))
        return false;
    uint32_t number = 0xf0000000 | load_u32(hash);
    *stand_in = (struct ip_address){.length = 4};
    put_u32(stand_in->bytes, number - (number == INADDR_BROADCAST));
    return true;
}

static void tell_origin(struct http_fields *fields, struct bytes name, struct bytes address)
{
    http_fields_remove_named(fields, name);
    http_fields_add(fields, FIELD_FORWARDING, name, address);
}

enum http_failure pseudo_ipv4_describe_visitor(struct exchange *exchange)
{
    const struct delivery *delivery = exchange->delivery;
    if (!delivery || !delivery->settings->pseudo_ipv4 || exchange->client.length == 4)
        return FAILURE_NONE;
    struct ip_address stand_in;
    char *room = arena_allocate(&exchange->arena, INET6_ADDRSTRLEN);
    if (!room || !find_stand_in(&exchange->client, &stand_in))
        return FAILURE_EDGE_BUSY;
    struct bytes text = bytes_of_text(ip_address_format(&stand_in, room));
    struct http_fields *fields = &exchange->request.fields;
    if (delivery->settings->pseudo_ipv4 == SELVEDGE__DELIVERY__PSEUDO_IPV4__ADD_HEADER) {
        tell_origin(fields, BYTES("Cf-Pseudo-IPv4"), text);
    } else {
        tell_origin(fields, BYTES("X-Forwarded-For"), text);
        tell_origin(fields, BYTES("CF-Connecting-IP"), text);
        tell_origin(fields, BYTES("CF-Connecting-IPv6"), exchange->request.visitor_address);
    }
    return FAILURE_NONE;
}
