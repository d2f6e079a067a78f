#include "stats/shares.h"

struct share *shares_find(struct shares *shares, const uint8_t *zone_id, uint64_t now)
{
    struct share *set = shares->sets[bytes_hash(bytes_of(zone_id, RECORD_ID_SIZE), 0) % SHARE_SETS];
    struct share *quietest = set;
    for (struct share *share = set; share < set + SHARE_WAYS; share++) {
        if (memcmp(share->zone_id, zone_id, RECORD_ID_SIZE) == 0) {
            share->used_at = now;
            return share;
        }
        if (share->used_at < quietest->used_at)
            quietest = share;
    }
    *quietest = (struct share){.used_at = now};
    memcpy(quietest->zone_id, zone_id, RECORD_ID_SIZE);
    return quietest;
}

uint64_t pace_left(struct pace pace, uint64_t refilled_at, uint64_t now)
{
    uint64_t owed = refilled_at > now ? (refilled_at - now + pace.interval - 1) / pace.interval : 0;
    return owed < pace.burst ? pace.burst - owed : 0;
}

void pace_spend(struct pace pace, uint64_t *refilled_at, uint64_t now)
{
    *refilled_at = (*refilled_at > now ? *refilled_at : now) + pace.interval;
}

size_t allowance_room(struct allowance *allowance, struct ring_state ring)
{
    if (allowance->older.end <= ring.released) {
        allowance->older = allowance->newer.end <= ring.released ? (struct lot){0} : allowance->newer;
        allowance->newer = (struct lot){0};
    }
    size_t held = allowance->older.size + allowance->newer.size;
    return ring.room / 4 > held ? ring.room / 4 - held : 0;
}

bool allowance_append(struct allowance *allowance, struct journal *journal, enum record_kind kind, struct bytes record)
{
    struct ring_state ring = journal_state(journal, kind);
    if (record.length > allowance_room(allowance, ring) || !journal_append(journal, kind, record))
        return false;
    allowance->newer = (struct lot){ring.written + record.length, allowance->newer.size + record.length};
    return true;
}
