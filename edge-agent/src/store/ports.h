/*
 * Finds the zones that have a SpectrumPort. Each such entry has a row among the claims, whose key is 0, 255, the rest
 * of the entry's key and the scope's id. A row is only a hint: an older edge passes over it, and may leave it behind.
 */
#pragma once

#include "store/format.h"

enum {
    PORT_KEY_SIZE = 3,
};

struct port_key {
    uint8_t bytes[PORT_KEY_SIZE];
};

/* `transport` is IPPROTO_TCP or IPPROTO_UDP. */
struct port_key port_key_of(uint8_t transport, uint16_t port);
bool port_key_is_valid(struct bytes key);

/* These return a zone's id, or NULL after the last. No other claim may be looked up between them. */
const uint8_t *store_first_port_claimant(const struct store_view *view, struct port_key port);
const uint8_t *store_next_port_claimant(const struct store_view *view, struct port_key port);

/* For the writer. `entry_key` is a SpectrumPort's, as stored. */
void store_set_port_claim(struct store *store, struct bytes entry_key, bool is_claimed);

/* Call it while the scope's entries are still there. */
void store_drop_port_claims(struct store *store, const struct store_view *view, const uint8_t *scope_id);

/* Removes the rows that an older edge left behind, in a commit of its own. Returns as store_commit does. */
const char *store_sweep_port_claims(struct store *store);
