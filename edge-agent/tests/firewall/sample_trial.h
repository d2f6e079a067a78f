/* Made-up firewalls of all three scopes, with every kind of rule, and requests that meet some of those rules. */
#pragma once

#include "base/arena.h"
#include "proto/trial.pb-c.h"

/* The same seed gives the same one. An edge accepts all its entries. */
Selvedge__Trial *sample_trial(uint64_t seed, struct arena *arena);
