/* What all of one server's TLS shares: what has been decoded, and the settings that no zone can change. */
#pragma once

#include "store/cache.h"

#include <openssl/types.h>

struct tls_server {
    struct store *store;
    struct entry_cache policies;
    struct entry_cache certificates;
    SSL_CTX *context; /* Towards visitors. NULL until tls_server_prepare_handshakes. */
};

/* The server must be all zero, and `seed` random. */
void tls_server_init(struct tls_server *server, struct store *store, uint64_t seed);

/* Call it before entering the sandbox. Logs why it fails. */
bool tls_server_prepare_handshakes(struct tls_server *server);
