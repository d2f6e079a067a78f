#include "control/inventory.h"

#include "store/lookup.h"
#include "store/tables.h"

enum {
    SHELF_BITS = 10,
    SHELF_COUNT = 1 << SHELF_BITS,
};

static size_t shelf_of(struct bytes scope_id)
{
    return load_u32(scope_id.data) >> (32 - SHELF_BITS);
}

static bool compare_shelves(const struct store_view *view, struct bytes expected, bool matches[static SHELF_COUNT])
{
    struct digest sums[SHELF_COUNT] = {0};
    if (expected.length != sizeof sums)
        return true;
    struct store_row row;
    for (bool found = table_first(view, TABLE_SCOPES, BYTES(""), &row); found;
         found = table_next(view, TABLE_SCOPES, &row)) {
        struct store_scope scope = decode_scope(row.value);
        struct digest hash;
        if (!digest_of_entry(row.key, digest_bytes(&scope.digest), &hash))
            return false;
        digest_add(&sums[shelf_of(row.key)], hash);
    }
    for (size_t shelf = 0; shelf < SHELF_COUNT; shelf++)
        matches[shelf] = memcmp(sums[shelf].bytes, expected.data + shelf * DIGEST_SIZE, DIGEST_SIZE) == 0;
    return true;
}

/* A zone's claim holds its body. The table's other rows are marks of at most a byte. */
static size_t count_zones(const struct store_view *view)
{
    size_t count = 0;
    struct store_row row;
    for (bool found = table_first(view, TABLE_CLAIMS, BYTES(""), &row); found;
         found = table_next(view, TABLE_CLAIMS, &row))
        count += row.value.length > 1;
    return count;
}

static Selvedge__HeldScope *describe_scope(const struct store_view *view, struct store_row row, struct arena *arena)
{
    struct store_scope scope = decode_scope(row.value);
    Selvedge__HeldScope *held = arena_allocate(arena, sizeof *held);
    struct bytes digest = arena_copy(arena, digest_bytes(&scope.digest));
    if (!held || !digest.data)
        return NULL;
    selvedge__held_scope__init(held);
    held->id = (ProtobufCBinaryData){row.key.length, (uint8_t *)row.key.data};
    held->version = scope.version;
    held->digest = (ProtobufCBinaryData){digest.length, (uint8_t *)digest.data};
    held->is_zone = store_read_section(view, row.key.data, KIND_ZONE).length > 0;
    return held;
}

bool inventory_list_scopes(const struct store_view *view, struct bytes expected, Selvedge__Inventory *inventory,
                           struct arena *arena)
{
    bool matches[SHELF_COUNT] = {0};
    size_t count = table_size(view, TABLE_SCOPES);
    inventory->zone_count = count_zones(view);
    inventory->scopes = arena_allocate(arena, count * sizeof(Selvedge__HeldScope *));
    inventory->matching_shelves = arena_allocate(arena, SHELF_COUNT * sizeof(uint32_t));
    if (!inventory->scopes || !inventory->matching_shelves || !compare_shelves(view, expected, matches))
        return false;
    for (uint32_t shelf = 0; shelf < SHELF_COUNT; shelf++)
        if (matches[shelf])
            inventory->matching_shelves[inventory->n_matching_shelves++] = shelf;

    struct store_row row;
    bool found = table_first(view, TABLE_SCOPES, BYTES(""), &row);
    for (; found && inventory->n_scopes < count; found = table_next(view, TABLE_SCOPES, &row)) {
        if (matches[shelf_of(row.key)])
            continue;
        if (!(inventory->scopes[inventory->n_scopes++] = describe_scope(view, row, arena)))
            return false;
    }
    return true;
}
