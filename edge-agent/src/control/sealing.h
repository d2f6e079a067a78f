#pragma once

#include "control/problem.h"
#include "keys/keyring.h"

/* Stores the keys in a transaction of their own, or else none of them. */
bool sealing_keys_take(struct store *store, const struct secret *wrapper, const Selvedge__Keyring *keyring,
                       struct problem *problem);
