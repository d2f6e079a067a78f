/* What the disk's process knows of its file, in memory of its own: which object has which blocks, and what is free. */
#pragma once

#include "cache/storage/file.h"
#include "cache/storage/index.h"

#define NO_BLOCK UINT32_MAX

struct chain {
    uint64_t id;
    uint64_t length; /* In bytes. Only its last block may be short. */
    uint32_t *blocks;
    uint32_t capacity;
};

/* An object's copy on the disk, whole or so far. Its place among the copies is its record's place in the file. */
struct copy {
    uint64_t serial;    /* The object's. 0 while the copy is free. */
    uint64_t head_word; /* Of the head that `head` holds. */
    struct chain head;
    struct chain body;
    uint32_t slot;
    uint32_t zone;
    bool is_recorded;
};

/* Hands out numbers from 0, and prefers those that were used before, so that the file grows only as needed. */
struct stock {
    uint32_t capacity;
    uint32_t first_unused;
    uint32_t returned_count;
    uint32_t *returned;
};

struct catalog {
    struct cache *cache;
    int fd;
    uint64_t last_id;
    uint64_t last_sequence;
    uint64_t dice;
    uint64_t blocks_written;
    bool has_unsynced_writes;
    struct stock free_copies;
    struct stock free_blocks;
    struct copy *copies;
    uint32_t *copy_at_slot; /* These two hold a copy's number plus 1, or 0. */
    uint32_t *copy_at_block;
    uint32_t *checksums;
    struct zone_shares *shares;
    uint8_t buffer[CACHE_STRIDE];
};

static inline uint32_t chain_block_count(const struct chain *chain)
{
    return (uint32_t)units_for(chain->length, CACHE_BLOCK_SIZE);
}

/* The catalog must be zero. Close it after a failure too, which sets errno. */
bool catalog_open(struct catalog *catalog, struct cache *cache, int fd);
void catalog_close(struct catalog *catalog);

/* NULL if there is none. */
struct copy *catalog_at_slot(const struct catalog *catalog, uint32_t slot);

/* For an object that has no copy yet. It evicts another if it must. */
struct copy *catalog_add(struct catalog *catalog, uint32_t slot, uint64_t serial);

/* Adds up to a stride to a chain that ends at a block's end, and evicts others if it must. Fails with errno set. */
bool catalog_append(struct catalog *catalog, struct copy *copy, struct chain *chain, struct bytes bytes);

/* Reads up to a stride from a block of the chain into the buffer, and checks it. Gives nothing, and errno, on failure.
 */
struct bytes catalog_read(struct catalog *catalog, const struct chain *chain, uint32_t first, uint32_t count);

void catalog_free_chain(struct catalog *catalog, const struct copy *copy, struct chain *chain);

/* Keeps the object from coming back at a restart. Its readers can go on. */
void catalog_erase_record(struct catalog *catalog, struct copy *copy);

/* Frees the copy. Its object stays if it is all in memory, and is otherwise lost. */
void catalog_drop(struct catalog *catalog, struct copy *copy);

/* The same, for an object whose copy is already gone. */
void catalog_disown(struct catalog *catalog, uint32_t slot, uint64_t serial);
