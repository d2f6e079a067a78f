#include "balancing/addresses.h"

#include "balancing/draw.h"
#include "balancing/health.h"
#include "base/record_types.h"

static uint64_t origins_of_type(const struct store_pool *pool, uint16_t type)
{
    uint64_t origins = 0;
    for (size_t i = 0; i < pool->origin_count; i++)
        if (pool->origins[i].target.address.length == (type == TYPE_A ? 4 : 16))
            origins |= origin_bit(i);
    return origins;
}

static uint64_t sound_addresses(const struct store_pool *pool)
{
    return pool_sound_origins(pool) & (origins_of_type(pool, TYPE_A) | origins_of_type(pool, TYPE_AAAA));
}

/* By weight, a pool counts only if it has the type. Otherwise A and AAAA might each be sent to a pool that lacks it. */
static const uint8_t *choose_pool(const struct store_view *view, const uint8_t *organization_id,
                                  const struct store_balancer *balancer, uint16_t type, uint64_t dice)
{
    struct contender contenders[MAX_BALANCER_POOLS];
    const uint8_t *ids[MAX_BALANCER_POOLS];
    size_t count = 0;
    struct reader list = reader_on(balancer->pools);
    for (struct pool_choice choice; read_pool_choice(&list, &choice);) {
        struct store_pool pool;
        store_read_pool(view, organization_id, choice.id, &pool);
        uint64_t sound = sound_addresses(&pool);
        if (!pool_has_enough(&pool, sound))
            continue;
        if (balancer->steering == SELVEDGE__BALANCER__STEERING__IN_ORDER)
            return choice.id;
        if (!choice.weight)
            continue;
        contenders[count] = (struct contender){
            .identity = bytes_hash(bytes_of(choice.id, STORE_ID_SIZE), 0),
            .weight = sound & origins_of_type(&pool, type) ? choice.weight : 0,
        };
        ids[count++] = choice.id;
    }
    if (!count)
        return balancer->fallback_pool;
    size_t winner = draw_winner(contenders, count, dice);
    return ids[winner < count ? winner : 0];
}

/* Neighbours in the pool, since each different answer needs a signature. */
static uint64_t take_run(uint64_t offer, size_t first)
{
    uint64_t run = 0;
    for (size_t i = 0; i < MAX_POOL_ORIGINS && __builtin_popcountll(run) < MAX_BALANCED_ADDRESSES; i++)
        run |= offer & origin_bit((first + i) % MAX_POOL_ORIGINS);
    return run;
}

/* DNS has no weights, so origins whose weights differ take turns in being the whole answer. */
static uint64_t choose_origins(const struct store_pool *pool, uint64_t offer, uint64_t dice)
{
    struct contender contenders[MAX_POOL_ORIGINS] = {0};
    for (size_t i = 0; i < pool->origin_count; i++)
        contenders[i] = (struct contender){.identity = pool->origins[i].key,
                                           .weight = offer & origin_bit(i) ? pool->origins[i].weight : 0};
    size_t winner = draw_winner(contenders, pool->origin_count, dice);
    for (size_t i = 0; i < pool->origin_count; i++)
        if (contenders[i].weight && contenders[i].weight != contenders[winner].weight)
            return origin_bit(winner);
    return take_run(offer, winner);
}

bool balancer_select_addresses(const struct store_view *view, const uint8_t *organization_id,
                               const struct store_balancer *balancer, uint16_t type, uint64_t dice,
                               struct address_selection *selection)
{
    const uint8_t *id = choose_pool(view, organization_id, balancer, type, dice);
    struct store_pool pool;
    store_read_pool(view, organization_id, id, &pool);
    uint64_t sound = sound_addresses(&pool);
    uint64_t offer = (sound ? sound : pool_open_origins(&pool)) & origins_of_type(&pool, type);
    if (!offer)
        return false;
    struct writer writer = writer_on(selection, sizeof *selection);
    write_bytes(&writer, bytes_of(id, STORE_ID_SIZE));
    write_u64(&writer, choose_origins(&pool, offer, dice));
    return true;
}

static bool uses_pool(const struct store_balancer *balancer, const uint8_t *id)
{
    struct reader list = reader_on(balancer->pools);
    for (struct pool_choice choice; read_pool_choice(&list, &choice);)
        if (memcmp(choice.id, id, STORE_ID_SIZE) == 0)
            return true;
    return memcmp(balancer->fallback_pool, id, STORE_ID_SIZE) == 0;
}

static bool has_record(struct bytes records, struct bytes rdata)
{
    for (struct reader reader = reader_on(records); reader.rest.length;)
        if (bytes_equal(read_rdata(&reader), rdata))
            return true;
    return false;
}

bool balancer_list_addresses(const struct store_view *view, const uint8_t *organization_id,
                             const struct store_balancer *balancer, uint16_t type,
                             const struct address_selection *selection, uint8_t room[static BALANCED_RDATA_SIZE],
                             struct record_set *set)
{
    if (!uses_pool(balancer, selection->pool_id))
        return false;
    struct store_pool pool;
    store_read_pool(view, organization_id, selection->pool_id, &pool);
    struct reader reader = reader_on(bytes_of(selection->origins, sizeof selection->origins));
    uint64_t origins = read_u64(&reader) & pool_open_origins(&pool) & origins_of_type(&pool, type);

    struct writer records = writer_on(room, BALANCED_RDATA_SIZE);
    *set = (struct record_set){.type = type, .ttl = balancer->ttl};
    for (size_t i = 0; i < pool.origin_count && set->count < MAX_BALANCED_ADDRESSES; i++) {
        const struct ip_address *address = &pool.origins[i].target.address;
        struct bytes rdata = bytes_of(address->bytes, address->length);
        if (!(origins & origin_bit(i)) || has_record(writer_bytes(&records), rdata))
            continue;
        write_u16(&records, address->length);
        write_bytes(&records, rdata);
        set->count++;
    }
    set->rdata = writer_bytes(&records);
    return set->count > 0;
}
