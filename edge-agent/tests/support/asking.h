/* Asks the DNS core, and checks that what comes back is a well-formed reply. */
#pragma once

#include "dns/answer.h"
#include "dns/reply.h"

enum {
    NO_REPLY = -1
};

struct verdict {
    int rcode;
    uint16_t flags;
    uint16_t counts[DNS_SECTION_COUNT];
};

/* The result lies in `buffer`. */
struct bytes make_query(struct bytes name, uint16_t type, bool with_edns, uint8_t buffer[static DNS_PLAIN_UDP_SIZE]);

struct verdict ask(const struct store_view *view, struct bytes packet, enum dns_transport transport);
