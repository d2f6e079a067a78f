/* From keys to objects. Only an object's filler changes its body's state, and its slot is not reused while that lives.
 */
#pragma once

#include "cache/storage/region.h"

enum object_state {
    OBJECT_FILLING,
    OBJECT_COMPLETE,
    OBJECT_ABANDONED,
};

enum object_flag {
    OBJECT_HIDDEN = 1, /* Removed or replaced. */
    OBJECT_LOST = 2,   /* Some of it is neither in memory nor on the disk. */
};

static inline uint64_t progress_of(uint64_t length, enum object_state state)
{
    return length << 2 | state;
}

/* An entry, at one moment. */
struct object_view {
    uint64_t serial;
    uint64_t stamp;
    uint64_t head;
    uint64_t length;
    uint64_t stated_length;
    uint64_t used_at;
    uint32_t saved_pages;
    uint32_t flags;
    enum object_state state;
    bool is_head_saved;
};

/* Fails if the slot is empty. */
bool index_view(const struct cache *cache, uint32_t slot, struct object_view *view);

/* Fails if the slot no longer holds the object. */
static inline bool index_view_object(const struct cache *cache, const struct cache_object *object,
                                     struct object_view *view)
{
    return index_view(cache, object->slot, view) && view->serial == object->serial;
}

static inline bool view_is_findable(const struct object_view *view)
{
    return !view->flags && view->state != OBJECT_ABANDONED;
}

/* Whether the page with this tag, of the body or the present head, can be had from the disk. */
static inline bool view_has_saved(const struct object_view *view, uint64_t tag)
{
    if (word_serial(tag) == view->serial)
        return word_value(tag) < view->saved_pages;
    return word_serial(tag) == word_serial(view->head) && view->is_head_saved;
}

/* Whether nobody can find it, and nobody seems to be reading it. */
bool view_is_spent(const struct cache *cache, const struct object_view *view);

void index_find(const struct cache *cache, const struct cache_key *key, struct cache_found *found);

/* Adds an object that this process fills, as cache_fill_begin says. */
enum cache_claim index_add(struct cache *cache, const struct cache_key *key, const struct cache_object *replaces,
                           uint64_t stamp, struct cache_object *object);

/* Adds an object that is all on the disk, as `saved_as`, unless the key has been used since the edge's start. */
bool index_adopt(struct cache *cache, const struct cache_key *key, uint32_t head_length, uint64_t saved_as,
                 struct cache_object *object);

/* The slot's key. It is the object's if the slot is afterwards seen to hold that. */
struct cache_key index_key_at(const struct cache *cache, uint32_t slot);

void index_flag(struct cache *cache, uint32_t slot, uint64_t serial, enum object_flag flag);

/* Keeps the file's copy of a key from being adopted. */
void index_touch_key(const struct cache *cache, const struct cache_key *key);

/* Changes the head and the stamp, if the object can be found and its head is `expected_head`, or that is 0. */
bool index_amend(struct cache *cache, const struct cache_object *object, uint64_t expected_head, uint64_t head,
                 uint64_t stamp);
