/*
 * What follows from the roster and the verdicts. Each process works it out again when either has changed, so a change
 * of the roster shows in the next answer, and other answers pay two comparisons.
 */
#pragma once

#include "peers/health.h"
#include "store/format.h"

/* As store_find_edge_addresses, less those of dead and drained edges. `set` is valid until the next call here. */
bool peers_find_addresses(const struct store_view *view, const struct store_node *node, uint16_t type,
                          struct record_set *set);

enum edge_health peers_own_health(const struct store_view *view);
