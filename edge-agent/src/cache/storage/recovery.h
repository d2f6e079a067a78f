#pragma once

#include "cache/storage/catalog.h"

/*
 * Fills a new catalog from the file, whatever state that is in, and makes the index agree with it. At the edge's start
 * the file's objects join the index. After only the disk's process has died, the index says which are still wanted.
 * Fails if memory runs out.
 */
bool recovery_run(struct catalog *catalog, uint32_t used_segments, uint64_t synced);
