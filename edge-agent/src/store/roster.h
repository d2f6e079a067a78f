/* The Roster in the store, and the mark of a store that has yet to get everything. */
#pragma once

#include "proto/roster.pb-c.h"
#include "store/format.h"

enum {
    MAX_ROSTER_ADDRESSES = 1024,
    MAX_PEERS = 4096,
    MAX_PEER_NAME = 63,
    MAX_HEALTH_ENDPOINTS = 2,
};

struct store_roster {
    struct digest hash;
    uint32_t probe_pause_ms;
    uint32_t probe_timeout_ms;
    struct bytes addresses; /* For read_short. */
    struct bytes peers;     /* For read_peer. */
};

struct store_peer {
    struct bytes name;
    bool is_drained;
    struct bytes places; /* Among the roster's addresses, in two bytes each. */
    union endpoint endpoints[MAX_HEALTH_ENDPOINTS];
    size_t endpoint_count;
};

void encode_roster(struct writer *writer, const Selvedge__Roster *roster);

/* If there is none, it fails and gives an empty one. */
bool store_find_roster(const struct store_view *view, struct store_roster *roster);

/* Steps through `peers`, and fails at the end. */
bool read_peer(struct reader *reader, struct store_peer *peer);

/*
 * A store that is found empty is marked, until the workers say that it holds everything. The mark lies in the store so
 * that the two are kept or lost together. Both return as store_commit does.
 */
const char *store_mark_if_empty(struct store *store);
const char *store_mark_filled(struct store *store);
bool store_is_marked_filling(const struct store_view *view);
