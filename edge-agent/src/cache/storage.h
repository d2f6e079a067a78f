/*
 * The cache's storage, as one server sees it. It knows nothing of HTTP: a key names an object, which is an opaque head,
 * a body and a stamp. All of an edge's servers share the objects, and can read one while it is being filled.
 *
 * No call blocks. Reading copies and holds nothing, so there is nothing to close. In return an object that nobody has
 * read for a while may go, even from under a reader. One that was removed or replaced stays readable until then.
 */
#pragma once

#include "base/bytes.h"
#include "base/loop.h"

enum {
    CACHE_DIGEST_SIZE = 32,
    CACHE_MAX_HEAD = 96 << 10,
};

#define CACHE_UNKNOWN_LENGTH UINT64_MAX

struct cache;

enum cache_status {
    CACHE_OK,
    CACHE_WAIT, /* The waiter's timer will fire, perhaps early. Then call again. */
    CACHE_END,
    CACHE_GONE,
};

/* Zero it and set `wake`. It serves one wait at a time. Call cache_stop_waiting before it is freed or moved. */
struct cache_waiter {
    struct timer *wake;
    struct list link;
};

static inline void cache_stop_waiting(struct cache_waiter *waiter)
{
    list_remove(&waiter->link);
}

struct cache_key {
    uint8_t digest[CACHE_DIGEST_SIZE];
    uint32_t zone; /* Whose share the object counts toward. */
};

/* A name for one object, which may be copied and kept. All zero names none. */
struct cache_object {
    uint64_t serial; /* Never the same for two objects, until the edge restarts. */
    uint64_t stamp;  /* As of cache_find, and then of cache_read_head. */
    uint64_t length; /* Of the whole body, or CACHE_UNKNOWN_LENGTH. As of cache_read_head. */
    uint64_t head;   /* Changes when the head does. */
    uint32_t slot;
};

/* A key has at most one of each. */
struct cache_found {
    struct cache_object stored;  /* Complete. */
    struct cache_object filling; /* It may not have a head yet. */
};

/* SHA-256 of the zone's id and the parts, each with its length, so that no two lists of parts give one key. */
bool cache_key_make(struct cache *cache, struct bytes zone_id, const struct bytes *parts, size_t count,
                    struct cache_key *key);

/* The largest body that can be stored now. It shrinks while the disk fails. */
uint64_t cache_largest_body(const struct cache *cache);

/* OK, whether or not anything is found. WAIT only just after the edge's start, while the disk's index is read. */
enum cache_status cache_find(struct cache *cache, const struct cache_key *key, struct cache_found *found,
                             struct cache_waiter *waiter);

/*
 * OK, with the head in `buffer` and `object` brought up to date. WAIT for the fill or the disk. GONE if the object was
 * lost, or its fill ended with no head of its own: cache_find no longer gives it, so look again.
 */
enum cache_status cache_read_head(struct cache *cache, struct cache_object *object,
                                  uint8_t buffer[static CACHE_MAX_HEAD], size_t *length, struct cache_waiter *waiter);

/*
 * OK, with 1 to `room` bytes of the body from `offset`; `room` must not be 0. END at or past the end of a complete
 * body. WAIT for the fill or the disk. GONE if those bytes were lost, or the fill was abandoned before them.
 */
enum cache_status cache_read(struct cache *cache, const struct cache_object *object, uint64_t offset, uint8_t *buffer,
                             size_t room, size_t *count, struct cache_waiter *waiter);

/* Does nothing if the head has changed since it was read. After a restart the object may have its earlier stamp. */
void cache_restamp(struct cache *cache, const struct cache_object *object, uint64_t stamp);

/* Neither is found again. A fill that is removed goes on for the readers that it has, and is not stored. */
void cache_remove(struct cache *cache, const struct cache_key *key);
void cache_remove_object(struct cache *cache, const struct cache_object *object);

/* The writing end of an object. Once begun, it must be finished, refreshed or abandoned. It may be moved. */
struct cache_fill {
    struct cache_object object; /* To read it by. It stays valid after the fill's end. */
    uint64_t written;
    bool is_open;
};

enum cache_claim {
    CACHE_CLAIMED,
    CACHE_OUTRUN,  /* The key has a fill, or another stored object than `replaces`. Look again. */
    CACHE_NO_ROOM, /* Go on without the cache. */
};

/*
 * Call it before asking the origin, so that others find the fill and wait. `replaces` is what cache_find gave as
 * `stored`, if only none, and is still found until the fill is finished. NULL replaces whatever is stored.
 */
enum cache_claim cache_fill_begin(struct cache *cache, const struct cache_key *key, const struct cache_object *replaces,
                                  uint64_t stamp, struct cache_fill *fill);

/* Once, before the body. Fails if the head is empty or either is too large; then abandon the fill. */
bool cache_fill_head(struct cache *cache, struct cache_fill *fill, struct bytes head, uint64_t body_length);

/*
 * Takes from the front of `data`. OK once all is taken. WAIT, with some left, while the disk catches up. GONE, with
 * some left, if the body outgrows the cache or its stated length; then abandon the fill, and the rest is the caller's
 * to pass.
 */
enum cache_status cache_fill_write(struct cache *cache, struct cache_fill *fill, struct bytes *data,
                                   struct cache_waiter *waiter);

/* The object replaces the key's stored one. Without a head, or short of its stated length, it is abandoned instead. */
void cache_fill_finish(struct cache *cache, struct cache_fill *fill);

/*
 * Ends a fill that has no head by giving `stored` a new head, and the fill's stamp. Fails, and still ends the fill, if
 * either has been removed or lost. The fill's waiters get GONE, and find `stored` when they look again.
 */
bool cache_fill_refresh(struct cache *cache, struct cache_fill *fill, const struct cache_object *stored,
                        struct bytes head);

/* Readers get what was written, and then GONE. Does nothing to a fill that is all zero or has ended. */
void cache_fill_abandon(struct cache *cache, struct cache_fill *fill);
