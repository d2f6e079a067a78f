#include "store/balancing.h"

#include "store/switches.h"
#include "store/tables.h"

#include <openssl/sha.h>

enum {
    POOL_CHOICE_SIZE = STORE_ID_SIZE + 2
};

static void write_list(struct writer *writer, Selvedge__PoolChoice *const *choices, size_t count)
{
    write_u8(writer, (uint8_t)count);
    for (size_t i = 0; i < count; i++) {
        write_bytes(writer, bytes_of_field(choices[i]->id));
        write_u16(writer, (uint16_t)choices[i]->weight);
    }
}

static struct bytes read_list(struct reader *reader)
{
    size_t count = read_u8(reader);
    if (count > MAX_BALANCER_POOLS)
        reader_fail(reader);
    return read_bytes(reader, count * POOL_CHOICE_SIZE);
}

bool read_pool_choice(struct reader *list, struct pool_choice *choice)
{
    choice->id = read_bytes(list, STORE_ID_SIZE).data;
    choice->weight = read_u16(list);
    return !list->failed;
}

static void write_affinity(struct writer *writer, const Selvedge__Affinity *affinity)
{
    write_u8(writer, (uint8_t)affinity->kind);
    write_u8(writer, (uint8_t)affinity->failover);
    write_u8(writer, (uint8_t)affinity->same_site);
    write_u8(writer, (uint8_t)affinity->secure);
    write_u8(writer, affinity->requires_all_headers != 0);
    write_u32(writer, affinity->ttl);
    write_u32(writer, affinity->drain_duration);
    size_t length = 0;
    for (size_t i = 0; i < affinity->n_headers; i++)
        length += 1 + strlen(affinity->headers[i]);
    write_u16(writer, (uint16_t)length);
    for (size_t i = 0; i < affinity->n_headers; i++)
        write_short(writer, bytes_of_text(affinity->headers[i]));
}

static void read_affinity(struct reader *reader, struct store_affinity *affinity)
{
    affinity->kind = read_u8(reader);
    affinity->failover = read_u8(reader);
    affinity->same_site = read_u8(reader);
    affinity->secure = read_u8(reader);
    affinity->requires_all_headers = read_u8(reader);
    affinity->ttl = read_u32(reader);
    affinity->drain_duration = read_u32(reader);
    affinity->headers = read_bytes(reader, read_u16(reader));
}

void encode_balancer(struct writer *writer, const Selvedge__Balancer *balancer)
{
    static const Selvedge__Affinity no_affinity = SELVEDGE__AFFINITY__INIT;
    write_u8(writer, balancer->is_dns_only != 0);
    write_u8(writer, balancer->fails_over_across_pools != 0);
    write_u8(writer, (uint8_t)balancer->steering);
    write_u32(writer, balancer->ttl);
    write_bytes(writer, bytes_of_field(balancer->id));
    write_bytes(writer, bytes_of_field(balancer->fallback_pool));
    write_affinity(writer, balancer->affinity ? balancer->affinity : &no_affinity);
    write_list(writer, balancer->pools, balancer->n_pools);
    for (size_t i = 0; i < balancer->n_countries; i++) {
        write_text(writer, balancer->countries[i]->country);
        write_list(writer, balancer->countries[i]->pools, balancer->countries[i]->n_pools);
    }
}

static void read_id(struct reader *reader, uint8_t id[static STORE_ID_SIZE])
{
    struct writer writer = writer_on(id, STORE_ID_SIZE);
    write_bytes(&writer, read_bytes(reader, STORE_ID_SIZE));
}

struct store_balancer decode_balancer(struct bytes body)
{
    struct reader reader = reader_on(body);
    struct store_balancer balancer = {0};
    balancer.is_dns_only = read_u8(&reader);
    balancer.fails_over_across_pools = read_u8(&reader);
    balancer.steering = read_u8(&reader);
    balancer.ttl = read_u32(&reader);
    read_id(&reader, balancer.id);
    read_id(&reader, balancer.fallback_pool);
    read_affinity(&reader, &balancer.affinity);
    balancer.pools = read_list(&reader);
    balancer.countries = reader.rest;
    return balancer;
}

struct bytes balancer_pools_for(const struct store_balancer *balancer, const char country[static 2])
{
    for (struct reader reader = reader_on(balancer->countries); reader.rest.length;) {
        struct bytes code = read_bytes(&reader, 2);
        struct bytes pools = read_list(&reader);
        if (bytes_equal(code, bytes_of(country, 2)))
            return pools;
    }
    return balancer->pools;
}

static void write_disabling(struct writer *writer, bool is_disabled, uint64_t disabled_at)
{
    write_u64(writer, is_disabled ? disabled_at + !disabled_at : 0);
}

static void write_identity(struct writer *writer, const Selvedge__PoolOrigin *origin)
{
    bool is_named = origin->target_case == SELVEDGE__POOL_ORIGIN__TARGET_HOSTNAME;
    write_short(writer, bytes_of_field(origin->id));
    write_short(writer, is_named ? BYTES("") : bytes_of_field(origin->address));
    write_short(writer, is_named ? bytes_of_text(origin->hostname) : BYTES(""));
    write_u16(writer, (uint16_t)origin->port);
    write_u16(writer, (uint16_t)origin->tls_port);
}

static void write_pool_origin(struct writer *writer, const Selvedge__PoolOrigin *origin, struct bytes stored_key)
{
    uint8_t room[512];
    struct writer identity = writer_on(room, sizeof room);
    write_bytes(&identity, stored_key);
    write_identity(&identity, origin);
    struct digest digest = {0};
    writer->overflowed |= !SHA256(identity.data, identity.length, digest.bytes);

    write_bytes(writer, bytes_of(digest.bytes, sizeof(uint64_t) + ORIGIN_SECRET_SIZE));
    write_identity(writer, origin);
    write_u16(writer, (uint16_t)origin->weight);
    write_short(writer, bytes_of_text(origin->host));
    write_disabling(writer, origin->is_disabled, origin->disabled_at);
}

static bool read_pool_origin(struct reader *reader, struct pool_origin *origin)
{
    origin->key = read_u64(reader) | 1;
    origin->secret = read_bytes(reader, ORIGIN_SECRET_SIZE);
    origin->id = read_short(reader);
    read_origin(reader, &origin->target);
    origin->weight = read_u16(reader);
    origin->host = read_short(reader);
    origin->disabled_at = read_u64(reader);
    return !reader->failed;
}

void encode_pool(struct writer *writer, const Selvedge__Pool *pool, struct bytes stored_key)
{
    write_u8(writer, (uint8_t)pool->steering);
    write_u8(writer, (uint8_t)pool->minimum_origins);
    write_disabling(writer, pool->is_disabled, pool->disabled_at);
    write_u8(writer, (uint8_t)pool->n_origins);
    for (size_t i = 0; i < pool->n_origins; i++)
        write_pool_origin(writer, pool->origins[i], stored_key);
    uint8_t *monitor = pool->monitor ? writer_reserve(writer, selvedge__monitor__get_packed_size(pool->monitor)) : NULL;
    if (monitor)
        selvedge__monitor__pack(pool->monitor, monitor);
}

void decode_pool(struct bytes body, struct store_pool *pool)
{
    struct reader reader = reader_on(body);
    pool->steering = read_u8(&reader);
    pool->minimum_origins = read_u8(&reader);
    pool->disabled_at = read_u64(&reader);
    size_t count = read_u8(&reader);
    pool->origin_count = 0;
    while (pool->origin_count < count && pool->origin_count < MAX_POOL_ORIGINS &&
           read_pool_origin(&reader, &pool->origins[pool->origin_count]))
        pool->origin_count++;
    pool->monitor = reader.rest;
}

struct bytes store_find_balancer(const struct store_view *view, const struct store_zone *zone, struct bytes path,
                                 const struct store_match *match)
{
    if (match->kind != MATCH_NODE || match->node.origins.length || zone->organization_id.length != STORE_ID_SIZE ||
        switched_off(view) & MODULE(LOAD_BALANCING))
        return BYTES("");
    struct domain_path room;
    if (match->encloser_length < path.length)
        path = domain_wildcard_under(bytes_of(path.data, match->encloser_length), &room);
    struct bytes value;
    return store_find_entry(view, zone->id, KIND_BALANCER, path, &value) ? entry_body(value) : BYTES("");
}

void store_read_pool(const struct store_view *view, const uint8_t *organization_id, const uint8_t *id,
                     struct store_pool *pool)
{
    struct bytes value;
    bool is_found = store_find_entry(view, organization_id, KIND_POOL, bytes_of(id, STORE_ID_SIZE), &value);
    decode_pool(is_found ? entry_body(value) : BYTES(""), pool);
}

const uint8_t *store_next_pool(const struct store_view *view, const uint8_t *organization_id, const uint8_t *after)
{
    uint8_t buffer[MAX_KEY_SIZE];
    struct bytes key = entry_key(organization_id, KIND_POOL, bytes_of(after, after ? STORE_ID_SIZE : 0), buffer);
    struct store_row row;
    bool is_found = table_first(view, TABLE_ENTRIES, key, &row) && (!after || table_next(view, TABLE_ENTRIES, &row)) &&
                    row.key.length == ENTRY_KEY_HEAD + STORE_ID_SIZE &&
                    bytes_start_with(row.key, bytes_of(buffer, ENTRY_KEY_HEAD));
    return is_found ? row.key.data + ENTRY_KEY_HEAD : NULL;
}
