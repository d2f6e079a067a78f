#pragma once

#include "control/problem.h"
#include "keys/keyring.h"

/* Writes one update into the open transaction that `view` belongs to. If it finds a problem, it writes nothing. */
bool update_apply(struct store *store, const struct store_view *view, const struct secret *wrapper,
                  const Selvedge__Update *update, struct problem *problem);
