/* What a visitor's handshake settled. It does not change while the connection lasts. */
#pragma once

#include "store/store.h"

struct client_certificate;

struct tls_terms {
    uint8_t zone_id[STORE_ID_SIZE]; /* Of the name in SNI. */
    uint64_t host_hash;             /* Of that name. A collision would cost a visitor no more than its connection. */
    uint16_t version;               /* As on the wire. */
    uint16_t cipher_suite;
    bool is_http2;
    bool was_asked_for_certificate;
    struct client_certificate *client_certificate; /* NULL if none was shown. */
};

static inline uint64_t tls_host_hash(struct bytes host)
{
    return bytes_hash(host, 0);
}
