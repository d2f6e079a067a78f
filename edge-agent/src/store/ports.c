#include "store/ports.h"

#include "store/lookup.h"
#include "store/tables.h"

/* No label is that long, so these lie between the claims to unserved zones and those to served ones, which are last. */
#define PORT_CLAIM 0, 0xff

enum {
    MARK_SIZE = 2,
    CLAIM_HEAD = MARK_SIZE + PORT_KEY_SIZE,
    CLAIM_SIZE = CLAIM_HEAD + STORE_ID_SIZE,
};

struct port_key port_key_of(uint8_t transport, uint16_t port)
{
    struct port_key key = {{transport}};
    put_u16(key.bytes + 1, port);
    return key;
}

bool port_key_is_valid(struct bytes key)
{
    return key.length == PORT_KEY_SIZE && (key.data[0] == IPPROTO_TCP || key.data[0] == IPPROTO_UDP) &&
           load_u16(key.data + 1);
}

static bool is_port_claim(struct bytes key)
{
    static const uint8_t mark[MARK_SIZE] = {PORT_CLAIM};
    return key.length == CLAIM_SIZE && memcmp(key.data, mark, MARK_SIZE) == 0;
}

static const uint8_t *claimant_of(struct bytes key, struct port_key port)
{
    bool is_its = is_port_claim(key) && memcmp(key.data + MARK_SIZE, port.bytes, PORT_KEY_SIZE) == 0;
    return is_its ? key.data + CLAIM_HEAD : NULL;
}

const uint8_t *store_first_port_claimant(const struct store_view *view, struct port_key port)
{
    uint8_t head[CLAIM_HEAD] = {PORT_CLAIM};
    memcpy(head + MARK_SIZE, port.bytes, PORT_KEY_SIZE);
    struct store_row row;
    return table_first(view, TABLE_CLAIMS, bytes_of(head, sizeof head), &row) ? claimant_of(row.key, port) : NULL;
}

const uint8_t *store_next_port_claimant(const struct store_view *view, struct port_key port)
{
    struct store_row row;
    return table_next(view, TABLE_CLAIMS, &row) ? claimant_of(row.key, port) : NULL;
}

void store_set_port_claim(struct store *store, struct bytes entry_key, bool is_claimed)
{
    if (entry_key.length != ENTRY_KEY_HEAD + PORT_KEY_SIZE)
        return;
    uint8_t key[CLAIM_SIZE] = {PORT_CLAIM};
    memcpy(key + MARK_SIZE, entry_key.data + ENTRY_KEY_HEAD, PORT_KEY_SIZE);
    memcpy(key + CLAIM_HEAD, entry_key.data, STORE_ID_SIZE);
    if (is_claimed)
        table_put(store, TABLE_CLAIMS, bytes_of(key, sizeof key), BYTES("\1"));
    else
        table_delete(store, TABLE_CLAIMS, bytes_of(key, sizeof key));
}

void store_drop_port_claims(struct store *store, const struct store_view *view, const uint8_t *scope_id)
{
    uint8_t room[MAX_KEY_SIZE];
    struct bytes prefix = entry_key(scope_id, KIND_SPECTRUM_PORT, BYTES(""), room);
    struct store_row row;
    for (bool found = table_first(view, TABLE_ENTRIES, prefix, &row); found && bytes_start_with(row.key, prefix);
         found = table_next(view, TABLE_ENTRIES, &row))
        store_set_port_claim(store, row.key, false);
}

const char *store_sweep_port_claims(struct store *store)
{
    const struct store_view *view = store_begin(store);
    struct store_row row;
    for (bool found = table_first(view, TABLE_CLAIMS, bytes_of((uint8_t[]){PORT_CLAIM}, MARK_SIZE), &row);
         found && is_port_claim(row.key); found = table_next(view, TABLE_CLAIMS, &row)) {
        struct bytes port = bytes_of(row.key.data + MARK_SIZE, PORT_KEY_SIZE);
        struct bytes value;
        if (!store_find_entry(view, row.key.data + CLAIM_HEAD, KIND_SPECTRUM_PORT, port, &value))
            table_delete(store, TABLE_CLAIMS, row.key);
    }
    return store_commit(store);
}
