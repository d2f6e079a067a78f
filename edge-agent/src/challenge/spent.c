/* A slot holds the hour at which it expires, above 40 bits of the name. Each name has two buckets. */
#include "challenge/spent.h"

#include "store/store.h"

enum {
    HOUR_SECONDS = 3600,
    MARK_BITS = 40,
    PLACES = 2 * SPENT_WAYS,
    BUCKETS_OF_ONE_ZONE = SPENT_BUCKETS / 8, /* Scattered, so that a zone that fills its own takes few of another's. */
};

bool spent_slot_is_live(uint64_t slot, uint64_t now)
{
    return slot >> MARK_BITS > now / HOUR_SECONDS;
}

static bool is_same(uint64_t slot, uint64_t mine, uint64_t now)
{
    return spent_slot_is_live(slot, now) && (slot ^ mine) << (64 - MARK_BITS) == 0;
}

static size_t count_same(_Atomic uint64_t *places[static PLACES], uint64_t mine, uint64_t now)
{
    size_t count = 0;
    for (size_t i = 0; i < PLACES; i++)
        count += is_same(atomic_load(places[i]), mine, now);
    return count;
}

static bool insert(_Atomic uint64_t *places[static PLACES], uint64_t mine, uint64_t now)
{
    for (size_t i = 0; i < PLACES; i++) {
        uint64_t seen = atomic_load(places[i]);
        if (!spent_slot_is_live(seen, now) && atomic_compare_exchange_strong(places[i], &seen, mine))
            return true;
        if (is_same(seen, mine, now))
            return false;
    }
    return false;
}

bool spent_claim(struct spent_set *set, const uint8_t *zone_id, const uint8_t name[static SPENT_NAME_SIZE],
                 uint64_t now, uint64_t expiry)
{
    /* An odd step visits no bucket twice. */
    uint64_t zone = bytes_hash(bytes_of(zone_id, STORE_ID_SIZE), 0);
    uint64_t step = zone >> 32 | 1;
    _Atomic uint64_t *places[PLACES];
    for (size_t half = 0; half < 2; half++) {
        uint64_t own = load_u32(name + 4 * half) % (BUCKETS_OF_ONE_ZONE / 2) * 2 + half;
        for (size_t way = 0; way < SPENT_WAYS; way++)
            places[2 * way + half] = &set->slots[(zone + own * step) % SPENT_BUCKETS][way];
    }
    uint64_t hour = (expiry + HOUR_SECONDS - 1) / HOUR_SECONDS;
    uint64_t mine = hour << MARK_BITS | (uint64_t)load_u32(name + 8) << 8 | name[12];
    /* Two servers whose clocks straddle an hour may choose different slots. Then at least one sees the other's. */
    return !count_same(places, mine, now) && insert(places, mine, now) && count_same(places, mine, now) == 1;
}
