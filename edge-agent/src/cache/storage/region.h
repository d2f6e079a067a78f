/*
 * The memory that the servers and the disk's process share: an index of objects, and pages of their bytes.
 *
 * Both are set-associative, so there is no list or allocator for a killed process to leave broken. Readers take no
 * lock: they copy, and then check that the place was not reused. A writer claims one set or one page for a few
 * instructions, under a name that dies with it.
 *
 * An object and each of its heads has a serial. Whatever is said of one is said in a *word*, which holds the serial
 * beside the value, so that it cannot be mistaken for news of the next object in that slot.
 */
#pragma once

#include "cache/storage/setup.h"
#include "cache/storage/shares.h"

#include <openssl/types.h>

enum {
    CACHE_WAYS = 16,
    CACHE_PAGE_SIZE = 4096,
    CACHE_BLOCK_SIZE = 16 << 10,                  /* What the disk allots and checks. */
    CACHE_STRIDE = 256 << 10,                     /* What it reads or writes at once. */
    CACHE_DISK_PER_OBJECT = 2 * CACHE_BLOCK_SIZE, /* A block for the head, and one for the body. */
    PAGES_PER_BLOCK = CACHE_BLOCK_SIZE / CACHE_PAGE_SIZE,
    WORD_VALUE_BITS = 20,
    NEWS_BUCKETS = 1024,
    MAX_WISHES = 4096,
    TOUCHED_KEY_BITS = 1 << 20,

    DISK_STALL_MS = 2000,     /* After this long without a sign of it, nothing new depends on the disk. */
    DISK_PATIENCE_MS = 10000, /* And after this long, transfers under way give up on it. */
};

static inline uint64_t word_of(uint64_t serial, uint64_t value)
{
    return serial << WORD_VALUE_BITS | value;
}

static inline uint64_t word_serial(uint64_t word)
{
    return word >> WORD_VALUE_BITS;
}

static inline uint32_t word_value(uint64_t word)
{
    return word & ((1U << WORD_VALUE_BITS) - 1);
}

/* How many units it takes to hold `amount`. */
static inline uint64_t units_for(uint64_t amount, uint64_t unit)
{
    return (amount + unit - 1) / unit;
}

struct index_entry {
    _Atomic uint64_t serial;   /* 0 while the slot is empty or being rewritten. */
    _Atomic uint64_t head;     /* A word of the head's own serial and its length. */
    _Atomic uint64_t progress; /* The body's length so far, and an `enum object_state`. */
    _Atomic uint64_t stated_length;
    _Atomic uint64_t stamp;
    _Atomic uint64_t flags; /* A word. */
    _Atomic uint64_t used_at;
    _Atomic uint64_t waiting_servers; /* A bit for each, modulo 64. */
    _Atomic uint64_t saved_pages;     /* A word. Only the disk's process writes these three. */
    _Atomic uint64_t saved_head;
    _Atomic uint64_t saved_as;
    _Atomic uint32_t filler;
    _Atomic uint32_t zone;
    uint8_t digest[CACHE_DIGEST_SIZE];
};

struct index_set {
    _Atomic uint32_t claim;
    _Atomic uint16_t marks[CACHE_WAYS]; /* A little of each digest, to spare a look at its entry. 0 if never used. */
};

struct page {
    _Atomic uint32_t claim;
    _Atomic uint32_t version; /* Rises before the bytes are overwritten. */
    _Atomic uint32_t length;
    _Atomic uint32_t slot;
    _Atomic uint32_t zone;
    _Atomic uint64_t used_at;
};

/* A page that a server wants from the disk. */
struct wish {
    _Atomic uint64_t tag;
    _Atomic uint32_t slot;
};

/* Each server has one, and the disk's process the last. */
struct mailbox {
    _Alignas(64) _Atomic uint32_t life; /* How many processes have had this number. */
    _Atomic bool is_rung;
    _Atomic uint64_t news[NEWS_BUCKETS / 64];
    _Atomic uint32_t wishes_made;
    _Atomic uint32_t wishes_taken;
    struct wish wishes[MAX_WISHES];
};

struct cache_commons {
    _Atomic uint64_t last_serial;
    _Alignas(64) _Atomic uint64_t disk_seen_at;
    _Atomic bool disk_takes_writes;
    _Atomic bool has_loaded; /* What the file held at the edge's start is in the index. */
    _Alignas(64) _Atomic bool has_changed_slots;
    _Atomic uint64_t
        touched_keys[TOUCHED_KEY_BITS / 64]; /* Filled or removed before that. The file's copy is outdated. */
    struct zone_shares entry_shares;
    struct zone_shares page_shares;
};

/* This itself is not shared, so no process can mislead another about where things end. */
struct cache_region {
    struct cache_sizes sizes;
    uint64_t seed;
    uint32_t servers;
    uint32_t slot_count;
    uint32_t page_count;
    size_t mapped_size;
    struct cache_commons *commons;
    struct mailbox *mailboxes;
    struct index_set *sets;
    struct index_entry *entries;
    _Atomic uint64_t *changed_slots; /* A bit for each that the disk's process should look at. */
    _Atomic uint64_t *tags;          /* Of pages: a word of a serial and the page's number, or 0. */
    struct page *pages;
    uint8_t *page_bytes;
    int *bells; /* An eventfd for each mailbox. */
};

/* One process's part in it. */
struct cache {
    struct cache_region region;
    struct loop *loop;
    uint32_t number;
    uint32_t name; /* Its number and its life. Never 0. */
    uint64_t joined_at;
    EVP_MD *sha256;
    EVP_MD_CTX *hashing;
    struct watch bell;
    struct timer recheck;
    struct list waiters[NEWS_BUCKETS];
};

/* The loop's clock, for where no loop has just read it. */
uint64_t monotonic_milliseconds(void);

/* Takes the mailbox of this number. Fails with errno set. */
bool region_enter(struct cache *cache, const struct cache_region *region, size_t number, struct loop *loop);

bool region_is_alive(const struct cache *cache, uint32_t name);

/* Takes a claim that is free or whose holder has died. It gives up soon on one that is held. Store 0 to release it. */
bool region_claim(const struct cache *cache, _Atomic uint32_t *claim);

static inline uint64_t region_next_serial(const struct cache *cache)
{
    return ++cache->region.commons->last_serial;
}

static inline bool disk_was_seen_within(const struct cache *cache, uint64_t milliseconds)
{
    return cache->region.sizes.disk && cache->region.commons->disk_seen_at + milliseconds > loop_now(cache->loop);
}

static inline bool disk_is_saving(const struct cache *cache, uint64_t patience_ms)
{
    return cache->region.commons->disk_takes_writes && disk_was_seen_within(cache, patience_ms);
}

/* Without writing to a line that every core reads, unless the time has moved. */
static inline void note_use(const struct cache *cache, _Atomic uint64_t *used_at)
{
    uint64_t now = loop_now(cache->loop);
    if (*used_at < now)
        atomic_store_explicit(used_at, now, memory_order_relaxed);
}
