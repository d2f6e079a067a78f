/* Makes ticket keys from the platform's seeds. */
#pragma once

#include "keys/keyring.h"
#include "keys/protocol.h"

/* The keys of all tickets that are alive at `now`, and of the next hour's. Fails if a seed does not open. */
bool seeds_list_ticket_keys(const struct store_view *view, const struct secret *wrapper, uint64_t now,
                            struct ticket_keys *keys);
