/* Whose a record is. A zone that moves to another organization starts afresh. */
#pragma once

#include "stats/wire.h"

enum {
    RECORD_ID_SIZE = 16
};

struct owner {
    uint8_t zone_id[RECORD_ID_SIZE];
    uint8_t organization_id[RECORD_ID_SIZE];
};

/* No visitor chooses an id, so one multiplication spreads them well enough. */
static inline uint32_t zone_hash(const uint8_t *zone_id)
{
    uint64_t halves[2];
    memcpy(halves, zone_id, sizeof halves);
    return (uint32_t)(__builtin_bswap64((halves[0] ^ __builtin_bswap64(halves[1])) * 0x9e3779b97f4a7c15));
}

/* Every kind of record begins with these two fields. */
static inline void write_owner(struct writer *out, const uint8_t *zone_id, const uint8_t *organization_id)
{
    wire_bytes(out, 1, bytes_of(zone_id, RECORD_ID_SIZE));
    wire_bytes(out, 2, bytes_of(organization_id, RECORD_ID_SIZE));
}
