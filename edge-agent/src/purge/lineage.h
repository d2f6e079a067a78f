/*
 * Purged objects stay in the cache, and only their marks keep them from being served. Those can be lost: the database
 * is restored, or the store is discarded while the cache is kept. So a zone has a random number on each edge, its
 * lineage, and objects count only under the one that they were fetched in.
 */
#pragma once

#include "proto/edge.pb-c.h"
#include "store/store.h"

/*
 * For a sound update of a zone's scope that has yet to be written: the lineage that it has, or a new one unless every
 * purge in the view still holds afterwards and every new one is newer. Fails without memory or randomness.
 */
bool purge_choose_lineage(const struct store_view *view, const Selvedge__Update *update, uint64_t *lineage);
