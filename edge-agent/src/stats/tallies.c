#include "stats/tallies.h"

static struct bytes bytes_of_key(const struct tally_key *key)
{
    return bytes_of(key, sizeof *key);
}

/* The key's place in the index, or the free one where it belongs. */
static uint16_t *find(struct tallies *tallies, const struct tally_key *key)
{
    for (uint64_t hash = bytes_hash(bytes_of_key(key), 0);; hash++) {
        uint16_t *place = &tallies->index[hash % COUNT_OF(tallies->index)];
        if (!*place || bytes_equal(bytes_of_key(&tallies->items[*place - 1].key), bytes_of_key(key)))
            return place;
    }
}

/* Newest first, since only the entry that came last can leave the index without hiding another. */
static void write_out(struct tallies *tallies, struct journal *journal)
{
    uint8_t buffer[MAX_TALLY_SIZE];
    for (; tallies->count; tallies->count--) {
        const struct tally *tally = &tallies->items[tallies->count - 1];
        struct writer record = writer_on(buffer, sizeof buffer);
        write_tally(&record, tally);
        write_lost_hits(&record, tallies->lost_hits);
        if (!journal_append(journal, RECORD_TALLY, writer_bytes(&record)))
            return;
        tallies->lost_hits = 0;
        *find(tallies, &tally->key) = 0;
    }
}

void tallies_add(struct tallies *tallies, struct journal *journal, const struct tally *addend)
{
    uint16_t *place = find(tallies, &addend->key);
    if (!*place && tallies->count == MAX_TALLIES) {
        write_out(tallies, journal);
        place = find(tallies, &addend->key);
    }
    if (*place) {
        struct tally *tally = &tallies->items[*place - 1];
        tally->hits += addend->hits;
        tally->verdicts += addend->verdicts;
        tally->dropped += addend->dropped;
    } else if (tallies->count < MAX_TALLIES) {
        tallies->items[tallies->count++] = *addend;
        *place = (uint16_t)tallies->count;
    } else {
        tallies->lost_hits += addend->hits;
    }
}

bool tallies_flush(struct tallies *tallies, struct journal *journal)
{
    struct ring_state ring = journal_state(journal, RECORD_TALLY);
    if (ring.room > ring.size - ring.size / 8)
        write_out(tallies, journal);
    return !tallies->count;
}
