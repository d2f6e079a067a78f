/* Pauses the handshake that keyholder_handshake is running, for as long as a request takes. */
#pragma once

#include "keys/protocol.h"

/* The length of the output, or 0 after any failure. `is_slow` is as in keys/calls.h. */
size_t pause_for_keyholder(struct key_request request, bool is_slow, void *output, size_t capacity);

/* Whether a failure was due to the connection's end, and not to the keyholder. */
bool pause_was_abandoned(void);
