/* Authoritative DNS without sockets: a packet in, a packet out. */
#pragma once

#include "dns/query.h"
#include "store/store.h"

enum dns_transport {
    DNS_OVER_UDP,
    DNS_OVER_TCP,
};

/*
 * Writes the reply to `packet` and returns its length, or 0 if it must get none. `buffer` holds DNS_EDNS_UDP_SIZE bytes
 * for UDP and DNS_TCP_SIZE for TCP. Without a view, the answer is SERVFAIL. Allocates nothing, and keeps no pointer
 * into the store.
 */
size_t dns_answer(const struct store_view *view, struct bytes packet, enum dns_transport transport, uint8_t *buffer);
