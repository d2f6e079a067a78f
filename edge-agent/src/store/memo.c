#include "store/memo.h"

#include <sys/mman.h>

/* A bucket fills one cache line, and all of them 2 MiB. */
enum {
    BUCKETS = 32768,
    WAYS = 4,
};

struct slot {
    const uint8_t *key; /* The value follows it. */
    uint16_t key_length;
    uint16_t value_length;
    uint16_t tag;
    uint16_t epoch; /* The slot is free unless this is the memo's. */
};

struct memo {
    struct slot buckets[BUCKETS][WAYS];
    uint64_t generation;
    uint16_t epoch;
    uint8_t next_victim;
};

struct memo *memo_create(void)
{
    /* Mapped, so that it is aligned, and takes memory only as it fills. */
    void *memo = mmap(NULL, sizeof(struct memo), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memo == MAP_FAILED ? NULL : memo;
}

void memo_destroy(struct memo *memo)
{
    if (memo)
        munmap(memo, sizeof *memo);
}

void memo_enter_generation(struct memo *memo, uint64_t generation)
{
    if (generation == memo->generation)
        return;
    memo->generation = generation;
    if (++memo->epoch == 0) {
        memset(memo->buckets, 0, sizeof memo->buckets);
        memo->epoch = 1;
    }
}

/* The table is spelled out in the tag, so that no collision can pass one table's row off as another's. */
static uint16_t tag_of(enum store_table table, uint64_t hash)
{
    return (uint16_t)((hash >> 32) % (UINT16_MAX / TABLE_COUNT) * TABLE_COUNT + table);
}

void memo_add(struct memo *memo, enum store_table table, struct bytes prefix, struct store_row row)
{
    /* LMDB keeps a large value on pages of its own. */
    if (row.value.data != row.key.data + row.key.length || row.value.length > UINT16_MAX)
        return;
    uint64_t hash = bytes_hash(prefix, 0);
    struct slot *bucket = memo->buckets[hash % BUCKETS];
    size_t way = 0;
    while (way < WAYS && bucket[way].epoch == memo->epoch)
        way++;
    bucket[way < WAYS ? way : memo->next_victim++ % WAYS] = (struct slot){
        .key = row.key.data,
        .key_length = (uint16_t)row.key.length,
        .value_length = (uint16_t)row.value.length,
        .tag = tag_of(table, hash),
        .epoch = memo->epoch,
    };
}

bool memo_find(const struct memo *memo, enum store_table table, struct bytes prefix, struct store_row *row)
{
    uint64_t hash = bytes_hash(prefix, 0);
    uint16_t tag = tag_of(table, hash);
    const struct slot *bucket = memo->buckets[hash % BUCKETS];
    for (const struct slot *slot = bucket; slot < bucket + WAYS; slot++) {
        struct bytes key = bytes_of(slot->key, slot->key_length);
        if (slot->epoch == memo->epoch && slot->tag == tag && bytes_start_with(key, prefix)) {
            *row = (struct store_row){key, bytes_of(key.data + key.length, slot->value_length)};
            return true;
        }
    }
    return false;
}
