/* The one process that touches the cache's file. It writes behind the servers, and reads what they miss in memory. */
#pragma once

#include "cache/storage/setup.h"

struct cache_disk;

/* Waits until no other edge has the file. Meanwhile the servers make do with memory. */
void cache_disk_await(const struct cache_region *region, const char *directory);

/*
 * Opens the file in `directory`, before the sandbox closes, and reads none of its objects yet. Logs why it fails, and
 * then returns NULL; the servers go on with memory alone.
 */
struct cache_disk *cache_disk_open(const struct cache_region *region, struct loop *loop, const char *directory);

/* Reads the file's index, and from then on works as the loop turns. Logs why it fails. */
bool cache_disk_start(struct cache_disk *disk);

/* Writes whatever is still only in memory. */
void cache_disk_flush(struct cache_disk *disk);

/* Without flushing. */
void cache_disk_close(struct cache_disk *disk);
