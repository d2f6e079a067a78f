#include "store/candidate.h"

#include "store/lookup.h"
#include "store/tables.h"

const uint8_t candidate_scope_id[STORE_ID_SIZE] = {[STORE_ID_SIZE - 1] = 1};

bool is_candidate_scope(const uint8_t *scope_id)
{
    return memcmp(scope_id, candidate_scope_id, STORE_ID_SIZE) == 0;
}

bool kind_can_be_staged(uint8_t kind)
{
    return kind == KIND_FIREWALL || kind == KIND_MANAGED_SET || kind == KIND_PACKET_RULES || kind == KIND_FLOOD_LIMITS;
}

/* There hardly ever is one, and a search that finds nothing is not remembered. */
static bool holds_candidate(const struct store_view *view)
{
    static uint64_t read_in;
    static bool is_held;
    if (read_in != store_view_generation(view)) {
        struct bytes scope;
        read_in = store_view_generation(view);
        is_held = table_get(view, TABLE_SCOPES, bytes_of(candidate_scope_id, STORE_ID_SIZE), &scope);
    }
    return is_held;
}

const uint8_t *store_scope_in_force(const struct store_view *view, uint8_t kind, struct bytes rest)
{
    struct bytes value;
    if (!holds_candidate(view) || !store_find_entry(view, candidate_scope_id, kind, rest, &value))
        return platform_scope_id;
    return entry_body(value).length ? candidate_scope_id : NULL;
}

struct bytes store_read_in_force(const struct store_view *view, uint8_t kind)
{
    const uint8_t *scope_id = store_scope_in_force(view, kind, BYTES(""));
    return scope_id ? store_read_section(view, scope_id, kind) : BYTES("");
}
