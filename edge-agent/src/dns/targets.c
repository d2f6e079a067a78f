#include "dns/targets.h"

#include "base/record_types.h"

#define TARGETS_LABEL BYTES("\3cdn")

/* The node, with no set but its CNAME or its addresses of this type. */
static struct store_node addresses_of(const struct store_node *node, uint16_t type)
{
    struct store_node narrowed = {.addresses = node->addresses};
    struct reader reader = reader_on(node->sets);
    struct bytes from = reader.rest;
    struct record_set set;
    for (; read_record_set(&reader, &set); from = reader.rest)
        if (set.type == TYPE_CNAME || (set.type == type && (type == TYPE_A || type == TYPE_AAAA)))
            narrowed.sets = bytes_of(from.data, from.length - reader.rest.length);
    return narrowed;
}

bool dns_find_home(const struct store_view *view, const struct store_zone *zone, struct bytes *path,
                   struct store_zone *home)
{
    if (memcmp(zone->id, platform_scope_id, STORE_ID_SIZE) != 0)
        return false;
    struct bytes below_apex = bytes_after(*path, zone->apex.length);
    if (!bytes_start_with(below_apex, TARGETS_LABEL) || below_apex.length == TARGETS_LABEL.length)
        return false;
    struct bytes host = bytes_after(below_apex, TARGETS_LABEL.length);
    if (!store_find_served_zone(view, host, home))
        return false;
    *path = host;
    return true;
}

void dns_match_target(const struct store_view *view, const struct store_zone *zone, struct bytes path, uint16_t type,
                      struct store_match *match)
{
    struct bytes host = path;
    struct store_zone home;
    if (!dns_find_home(view, zone, &host, &home))
        return;
    struct store_match found = store_match_name(view, &home, host);
    *match = (struct store_match){.kind = MATCH_NODE, .owner_length = path.length};
    match->encloser_length = path.length - host.length + found.encloser_length;
    if (found.kind == MATCH_NODE)
        match->node = addresses_of(&found.node, type);
}
