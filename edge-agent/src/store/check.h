#pragma once

#include "store/store.h"

/*
 * Reads the whole store, and says whether every row is as it was written and every scope has the entries that its
 * digest promises. A truncated file raises SIGBUS instead, so call this in a process that may die.
 */
bool store_is_sound(const struct store_view *view);
