/* In the prober: follows the roster, asks each other edge for its health, and writes the verdicts. */
#pragma once

#include "base/loop.h"
#include "store/store.h"

void lookout_start(struct loop *loop, struct store *store);
