/* Objects' bytes in memory. A page is named by a tag: a word of its body's or head's serial, and its number there. */
#pragma once

#include "cache/storage/index.h"

bool pages_hold(const struct cache *cache, uint64_t tag);

/* Whether all of the first `length` bytes under a serial are in memory. */
bool pages_hold_all(const struct cache *cache, uint64_t serial, uint64_t length);

/* Copies from `offset` until there is no more room or a byte is not in memory, and tells how much. */
size_t pages_read(const struct cache *cache, uint64_t serial, uint64_t offset, uint8_t *buffer, size_t room);

/* The same, but it does not count as a use. */
size_t pages_peek(const struct cache *cache, uint64_t serial, uint64_t offset, uint8_t *buffer, size_t room);

enum page_need {
    PAGE_IF_CONVENIENT, /* Rather fail than take a page that is promised, while another is about to be saved. */
    PAGE_NOW,
};

/* Makes a page for the object in `slot`, from up to a page of bytes. It fails if too many wait for the disk. */
bool pages_add(struct cache *cache, uint32_t slot, uint64_t tag, struct bytes bytes, enum page_need need);

/* Adds to a page that this process made, and that has room. GONE if it was evicted, and WAIT if that may be so. */
enum cache_status pages_append(const struct cache *cache, uint64_t tag, struct bytes bytes);
