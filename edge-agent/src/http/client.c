#include "http/client.h"

enum {
    MAX_HOPS = 32
};

static bool is_trusted(const struct ip_address *address, struct proxy_trust trust)
{
    for (size_t i = 0; i < trust.of_zone->n_trusted_proxies; i++) {
        const Selvedge__Member *range = trust.of_zone->trusted_proxies[i];
        if (range->text.len == address->length && memcmp(range->text.data, address->bytes, address->length) <= 0 &&
            memcmp(address->bytes, range->last_address.data, address->length) <= 0)
            return true;
    }
    return ip_ranges_contain(trust.of_edge, address);
}

/* Some load balancers add the port. */
static bool read_hop(struct bytes item, struct ip_address *address)
{
    char text[ENDPOINT_TEXT_SIZE] = "";
    if (item.length >= sizeof text)
        return false;
    memcpy(text, item.data, item.length);
    struct ip_address found;
    union endpoint endpoint;
    if (endpoint_parse(text, &endpoint))
        found = endpoint_address(&endpoint);
    else if (!ip_address_parse(text, &found))
        return false;
    *address = ip_address_unmapped(found);
    return true;
}

static struct bytes take_last_item(struct bytes *list)
{
    const uint8_t *comma = memrchr(list->data, ',', list->length);
    struct bytes item = comma ? bytes_after(*list, (size_t)(comma - list->data) + 1) : *list;
    list->length -= item.length + (comma != NULL);
    return http_trim(item);
}

struct ip_address http_find_client(struct ip_address peer, const struct http_fields *fields, struct proxy_trust trust)
{
    struct ip_address client = peer;
    unsigned hops = 0;
    for (size_t i = fields->kinds & FIELD_FORWARDING ? fields->count : 0; i--;) {
        const struct http_field *field = &fields->items[i];
        if (field->kind != FIELD_FORWARDING || !bytes_equal_ignoring_case(field->name, BYTES("x-forwarded-for")))
            continue;
        for (struct bytes list = field->value; list.length;) {
            struct bytes item = take_last_item(&list);
            if (item.length && (++hops > MAX_HOPS || !is_trusted(&client, trust) || !read_hop(item, &client)))
                return client;
        }
    }
    return client;
}
