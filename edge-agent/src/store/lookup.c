#include "store/lookup.h"

#include "base/record_types.h"
#include "store/tables.h"

static struct bytes read_entry(const struct store_view *view, const uint8_t *scope_id, uint8_t kind, struct bytes path)
{
    uint8_t key[MAX_KEY_SIZE];
    struct bytes value;
    return table_get(view, TABLE_ENTRIES, entry_key(scope_id, kind, path, key), &value) ? entry_body(value) : BYTES("");
}

struct bytes store_read_section(const struct store_view *view, const uint8_t *scope_id, uint8_t kind)
{
    return read_entry(view, scope_id, kind, BYTES(""));
}

struct store_node store_read_node(const struct store_view *view, const struct store_zone *zone, struct bytes path)
{
    return decode_node(read_entry(view, zone->id, KIND_NAME, path));
}

/* The strongest claim to `path` if there is one, and otherwise the claim that sorts just before it. */
static bool find_claim_up_to(const struct store_view *view, bool served, struct bytes path, struct store_zone *zone)
{
    /* Claims to the path go on with 0, and claims below it with a label: the probe falls between them. */
    uint8_t probe[MAX_KEY_SIZE];
    struct writer writer = writer_on(probe, sizeof probe);
    write_u8(&writer, served);
    write_bytes(&writer, path);
    write_u8(&writer, 1);

    struct store_row row;
    if (!table_last_before(view, TABLE_CLAIMS, writer_bytes(&writer), &row) || row.key.length <= CLAIM_KEY_TAIL)
        return false;
    *zone = decode_zone(row.key.data + row.key.length - STORE_ID_SIZE, row.value);
    return zone->served == served;
}

bool store_find_served_zone(const struct store_view *view, struct bytes path, struct store_zone *zone)
{
    while (find_claim_up_to(view, true, path, zone)) {
        size_t shared = domain_paths_share(path, zone->apex);
        if (shared == zone->apex.length)
            return true;
        if (shared == path.length)
            break;
        /* A zone above the path would be above this neighbour as well. */
        path.length = shared;
    }
    return false;
}

bool store_find_unserved_zone(const struct store_view *view, struct bytes path, struct store_zone *zone)
{
    return find_claim_up_to(view, false, path, zone) && bytes_equal(zone->apex, path);
}

bool node_find_set(const struct store_node *node, uint16_t type, struct record_set *set)
{
    struct reader reader = reader_on(node->sets);
    while (read_record_set(&reader, set) && set->type <= type)
        if (set->type == type)
            return true;
    return false;
}

/*
 * Goes from the first `step` bytes of `path` down along it, as far as one look into the table shows: to the next node,
 * or to the last empty non-terminal known to be on the way. Fails if nothing is at or below the step.
 */
static bool descend(const struct store_view *view, const struct store_zone *zone, struct bytes path, size_t step,
                    struct store_match *match)
{
    uint8_t key[MAX_KEY_SIZE];
    struct store_row row;
    if (!table_first(view, TABLE_ENTRIES, entry_key(zone->id, KIND_NAME, bytes_of(path.data, step), key), &row))
        return false;
    struct bytes found = bytes_after(row.key, ENTRY_KEY_HEAD);
    size_t shared = domain_paths_share(path, found);
    struct record_set name_servers;
    match->node = shared == found.length ? decode_node(entry_body(row.value)) : (struct store_node){0};
    match->kind = node_find_set(&match->node, TYPE_NS, &name_servers) ? MATCH_DELEGATION : MATCH_NODE;
    match->owner_length = shared;
    return true;
}

static struct store_match match_wildcard(const struct store_view *view, const struct store_zone *zone,
                                         struct bytes path, size_t encloser_length)
{
    uint8_t wildcard[DOMAIN_MAX_NAME];
    struct writer writer = writer_on(wildcard, sizeof wildcard);
    write_bytes(&writer, bytes_of(path.data, encloser_length));
    write_bytes(&writer, BYTES("\1*"));

    struct store_match match = {.kind = MATCH_NOTHING};
    descend(view, zone, writer_bytes(&writer), writer.length, &match);
    match.owner_length = path.length;
    return match;
}

struct store_match store_match_name(const struct store_view *view, const struct store_zone *zone, struct bytes path)
{
    struct store_match match = {.kind = MATCH_NODE, .owner_length = zone->apex.length};
    if (path.length == zone->apex.length)
        match.node = store_read_node(view, zone, path);
    while (match.kind == MATCH_NODE && match.owner_length < path.length) {
        size_t step = match.owner_length + 1 + path.data[match.owner_length];
        if (!descend(view, zone, path, step, &match))
            return match_wildcard(view, zone, path, match.owner_length);
    }
    return match;
}
