/*
 * A server's keys for session tickets. Each is for one hour, and every core of every edge has the same.
 *
 * Call these from a callback within keyholder_handshake, with no view of the store open: they pause the handshake when
 * the hour or the seeds have changed. What they return is valid until the callback does.
 */
#pragma once

#include "base/loop.h"
#include "keys/protocol.h"

/* The key for new tickets, or NULL if none can be made. */
const struct ticket_key *ticket_key_current(void);

/* The key that a ticket names, or NULL if it is too old, of a seed that is gone, or none of ours. */
const struct ticket_key *ticket_key_find(const uint8_t name[static TICKET_NAME_SIZE]);

/* keyholder_connect does this. */
void ticket_keys_start(struct loop *loop, struct store *store);
