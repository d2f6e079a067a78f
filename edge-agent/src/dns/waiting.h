/* A query's wait for the keyholder, when it is the first to need a signature that the edge makes itself. */
#pragma once

#include "dns/reply.h"
#include "keys/calls.h"

/* Zero it and set `wake.on_expiry`, which must call signature_wait_end and then answer the query again. */
struct signature_wait {
    struct timer wake;
    bool is_waiting;
    unsigned attempts; /* For the query in hand. */
    struct key_call call;
    uint8_t zone_id[STORE_ID_SIZE];
    uint8_t input[2 + DOMAIN_MAX_NAME + sizeof(struct address_selection)];
    uint8_t is_signed;
};

/*
 * Asks for the signature that a reply lacked, within that reply's view. Fails if there is nothing to wait for, or no
 * hope in it: then the reply stands, and the wait is ready for another query.
 */
bool signature_wait_begin(struct signature_wait *wait, const struct dns_subject *subject);

/* Also gives up early. Does nothing unless it is waiting. */
void signature_wait_end(struct signature_wait *wait);
