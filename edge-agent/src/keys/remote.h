/*
 * A server's side of its keyholder. A handshake that needs a private key pauses, as one of OpenSSL's asynchronous jobs,
 * and the event loop goes on. There is one keyholder for each server, so none of this takes a handle.
 */
#pragma once

#include "base/loop.h"
#include "keys/protocol.h"

#include <openssl/ssl.h>

/* Serves for the life of the process. Fails with errno set. */
bool keyholder_connect(struct loop *loop, struct store *store, const struct keyholder_line *line);

/*
 * Stands for the private key of a zone's certificate, and signs only within keyholder_handshake. It is a new reference
 * to the leaf's own public key, which this alters: OpenSSL would otherwise compare the two in every handshake. NULL for
 * a key that is neither EC nor RSA, or without memory.
 */
EVP_PKEY *keyholder_key(const uint8_t *zone_id, const uint8_t *certificate_id, X509 *leaf);

/*
 * Use it in place of SSL_do_handshake. After SSL_ERROR_WANT_ASYNC, `wake` is started once the keyholder has answered or
 * has taken too long; call it again then. Calling it early does no harm. SSL_MODE_ASYNC is set only meanwhile.
 *
 * OpenSSL's callbacks run on the job's stack of 32 KB. No view of the store may be open across a pause.
 */
int keyholder_handshake(SSL *tls, struct timer *wake);

/* Call it before SSL_free, while the BIO still works. It ends a paused handshake, which may write an alert. */
void keyholder_abandon(SSL *tls);
