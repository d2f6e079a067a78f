/* Tells a worker which scopes the edge holds. */
#pragma once

#include "base/arena.h"
#include "proto/edge.pb-c.h"
#include "store/store.h"

/* Leaves out the shelves whose digests are as `expected`; see Hello in edge.proto. Fails only when memory runs out.
 * The result points into `view`. */
bool inventory_list_scopes(const struct store_view *view, struct bytes expected, Selvedge__Inventory *inventory,
                           struct arena *arena);
