/*
 * Fits one visitor's handshake to the zone that it names.
 *
 * The handshake pauses once the ClientHello is read. The store is consulted and certificates are parsed during that
 * pause, and not in OpenSSL's callbacks, which run on a small stack.
 */
#pragma once

#include "tls/certificate.h"
#include "tls/policy.h"
#include "tls/server.h"

/* Zero it. It must not move, and must outlast every call that advances the handshake. */
struct negotiation {
    struct tls_server *server;
    struct bytes service_host; /* Set for what is not HTTP: it stands in for SNI, and no protocol is agreed. */
    bool has_read_hello;
    bool is_http2_off;
    int alert; /* Why the hello is refused, or 0. */
    struct tls_policy *policy;
    struct tls_certificate *certificate;
    struct tls_terms terms;
};

void negotiation_install(SSL_CTX *context);

/* The accepting side of a new connection. NULL without memory. */
SSL *negotiation_start(struct negotiation *negotiation, struct tls_server *server);

/* Call it when the handshake has paused. True if that was for the hello, so that it can go on at once. */
bool negotiation_answer_hello(struct negotiation *negotiation, SSL *tls);

/* After the handshake. The client's certificate in `terms` is the caller's. Fails without memory. */
bool negotiation_conclude(struct negotiation *negotiation, SSL *tls, struct tls_terms *terms);

void negotiation_clear(struct negotiation *negotiation);
