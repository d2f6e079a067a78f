/* Each of these writes one field of a Records message. */
#pragma once

#include "stats/events.h"
#include "stats/owner.h"

enum {
    MAX_TALLY_SIZE = 128,
    MAX_EVENT_SIZE = 16 * 1024,
    MAX_SAMPLE_SIZE = 8 * 1024,
};

/* It has no padding, so that it can be hashed and compared as bytes. */
struct tally_key {
    uint8_t zone_id[RECORD_ID_SIZE];
    uint8_t organization_id[RECORD_ID_SIZE];
    uint8_t rule_id[RECORD_ID_SIZE];
    uint32_t minute;
    uint8_t source;
    uint8_t action;
    uint16_t rule_id_length;
};

struct tally {
    struct tally_key key;
    uint64_t hits;
    uint64_t verdicts;
    uint64_t dropped;
};

void write_tally(struct writer *out, const struct tally *tally);
void write_lost_hits(struct writer *out, uint64_t count);
void write_event(struct writer *out, uint64_t microseconds, const struct visit *visit, const struct verdict *verdict);
void write_sample(struct writer *out, uint64_t microseconds, const struct visit *visit, uint32_t weight);
