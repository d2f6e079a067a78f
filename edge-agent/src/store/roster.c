#include "store/roster.h"

#include "store/lookup.h"
#include "store/tables.h"

/* It sorts before every claim, where no walk over the claims to names or ports, even an older edge's, can reach it. */
#define FILLING_MARK BYTES("\0")

static void encode_peer(struct writer *writer, const Selvedge__Peer *peer)
{
    write_short(writer, bytes_of_text(peer->name));
    write_u8(writer, peer->is_drained != 0);
    write_u16(writer, (uint16_t)peer->n_addresses);
    for (size_t i = 0; i < peer->n_addresses; i++)
        write_u16(writer, (uint16_t)peer->addresses[i]);
    write_u8(writer, (uint8_t)peer->n_health_endpoints);
    for (size_t i = 0; i < peer->n_health_endpoints; i++) {
        write_short(writer, bytes_of_field(peer->health_endpoints[i]->address));
        write_u16(writer, (uint16_t)peer->health_endpoints[i]->port);
    }
}

void encode_roster(struct writer *writer, const Selvedge__Roster *roster)
{
    write_u32(writer, roster->probe_pause_ms);
    write_u32(writer, roster->probe_timeout_ms);
    size_t length = 0;
    for (size_t i = 0; i < roster->n_addresses; i++)
        length += 1 + roster->addresses[i].len;
    write_u16(writer, (uint16_t)length);
    for (size_t i = 0; i < roster->n_addresses; i++)
        write_short(writer, bytes_of_field(roster->addresses[i]));
    for (size_t i = 0; i < roster->n_peers; i++)
        encode_peer(writer, roster->peers[i]);
}

bool store_find_roster(const struct store_view *view, struct store_roster *roster)
{
    *roster = (struct store_roster){0};
    struct bytes value;
    if (!store_find_entry(view, platform_scope_id, KIND_ROSTER, BYTES(""), &value))
        return false;
    struct reader reader = reader_on(entry_body(value));
    roster->hash = entry_hash(value);
    roster->probe_pause_ms = read_u32(&reader);
    roster->probe_timeout_ms = read_u32(&reader);
    roster->addresses = read_bytes(&reader, read_u16(&reader));
    roster->peers = reader.rest;
    return true;
}

bool read_peer(struct reader *reader, struct store_peer *peer)
{
    *peer = (struct store_peer){.name = read_short(reader)};
    peer->is_drained = read_u8(reader);
    peer->places = read_bytes(reader, 2 * (size_t)read_u16(reader));
    for (size_t count = read_u8(reader); peer->endpoint_count < count; peer->endpoint_count++) {
        struct ip_address address;
        if (count > MAX_HEALTH_ENDPOINTS || !ip_address_from_bytes(read_short(reader), &address))
            return false;
        peer->endpoints[peer->endpoint_count] = endpoint_of(&address, read_u16(reader));
    }
    return !reader->failed && peer->name.length <= MAX_PEER_NAME;
}

const char *store_mark_if_empty(struct store *store)
{
    const struct store_view *view = store_begin(store);
    if (!table_size(view, TABLE_SCOPES) && !store_is_marked_filling(view))
        table_put(store, TABLE_CLAIMS, FILLING_MARK, BYTES(""));
    return store_commit(store);
}

const char *store_mark_filled(struct store *store)
{
    store_begin(store);
    table_delete(store, TABLE_CLAIMS, FILLING_MARK);
    return store_commit(store);
}

bool store_is_marked_filling(const struct store_view *view)
{
    struct bytes value;
    return table_get(view, TABLE_CLAIMS, FILLING_MARK, &value);
}
