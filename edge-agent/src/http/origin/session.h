/* TLS on one connection to an origin. */
#pragma once

#include "base/domain.h"
#include "http/origin/trust.h"
#include "http/stream.h"
#include "tls/policy.h"
#include "tls/server.h"

/* What a request demands of its connection. Two requests share one only if these bytes are the same. */
struct origin_terms {
    uint8_t is_strict;
    uint8_t has_certificate; /* To show if the origin asks. */
    uint8_t certificate_id[STORE_ID_SIZE];
    struct digest certificate_entry;
    char host[DOMAIN_TEXT_SIZE];
};

/* What the sessions of one server share. */
struct origin_tls {
    struct tls_server *server;
    SSL_CTX *context;
    struct origin_trust trust;
};

struct origin_session;

/* For a request that came over HTTPS. `terms` becomes NULL if it goes on without. Fails when `arena` is full. */
bool origin_terms_choose(const struct store_view *view, const struct tls_policy *policy, struct bytes host,
                         struct arena *arena, const struct origin_terms **terms);

/* Logs why it fails. */
bool origin_tls_start(struct origin_tls *shared, struct tls_server *server, struct public_roots *roots);

/* Puts TLS on a stream that is connected. Free the session after closing that. NULL when memory runs out. */
struct origin_session *origin_session_start(struct origin_tls *shared, const uint8_t *zone_id,
                                            const struct origin_terms *terms, struct stream *stream);

const struct origin_terms *origin_session_terms(const struct origin_session *session);

/* Whether it may carry a request that began in this generation of the store. */
bool origin_session_is_fit(struct origin_session *session, uint64_t generation);

/* Why its handshake failed. */
enum http_failure origin_session_failure(const struct origin_session *session, const struct stream *stream);

/* FAILURE_NONE unless the origin ended it over our certificate, which in TLS 1.3 comes to light after the handshake. */
enum http_failure origin_session_rejection(const struct origin_session *session, const struct stream *stream);
