/*
 * Finds the zones that have a SpectrumPort. Each such entry has a row among the claims, whose key is 0, 255, the rest
 * of the entry's key and the scope's id. A row is only a hint: an older edge passes over it, and may leave it behind.
 */
#pragma once

#include "store/format.h"

enum {
    PORT_KEY_SIZE = 3,
    MAX_PORT_CLAIMANTS = 64,
};

struct port_key {
    uint8_t bytes[PORT_KEY_SIZE];
};

struct port_claimants {
    size_t count;
    const uint8_t *zone_ids[MAX_PORT_CLAIMANTS];
};

/* `transport` is IPPROTO_TCP or IPPROTO_UDP. */
struct port_key port_key_of(uint8_t transport, uint16_t port);
bool port_key_is_valid(struct bytes key);

void store_find_port_claimants(const struct store_view *view, struct port_key port, struct port_claimants *claimants);

/* For the writer. `entry_key` is a SpectrumPort's, as stored. */
void store_set_port_claim(struct store *store, struct bytes entry_key, bool is_claimed);

/* Call it while the scope's entries are still there. */
void store_drop_port_claims(struct store *store, const struct store_view *view, const uint8_t *scope_id);
