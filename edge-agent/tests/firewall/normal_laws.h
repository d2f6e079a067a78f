/* What must hold of every target's normalization. For the test and the fuzzer alike, so failures abort. */
#pragma once

#include "firewall/normalize.h"

/* Puts together a target from the pieces that matter. The same seed gives the same one. */
size_t make_awkward_target(uint64_t seed, uint8_t *buffer, size_t room);

/* Tells whether the target was accepted. */
bool require_normal_laws(struct bytes target, bool merges_slashes);
