/* The process that runs the monitors: it follows the store, and keeps a watch on each origin that has one. */
#pragma once

#include "base/address.h"
#include "base/loop.h"
#include "http/origin/roots.h"
#include "store/store.h"

/* Before the sandbox. `resolver` is NULL for the system's. Logs why it fails. */
bool prober_start(struct loop *loop, struct store *store, const union endpoint *resolver, struct public_roots *roots);
