/* A zone's ZoneTls, decoded. A zone without one has the defaults. */
#pragma once

#include "proto/edge.pb-c.h"
#include "store/cache.h"
#include "tls/terms.h"

#include <openssl/x509.h>

struct tls_policy {
    struct cached cached;
    Selvedge__ZoneTls *settings;
    unsigned suites;                     /* A set, as in tls/suites.h. */
    STACK_OF(X509) * client_authorities; /* NULL until they are needed. */
};

extern const struct cache_kind tls_policies;

/* A new reference, or NULL without memory. */
struct tls_policy *tls_policy_find(struct entry_cache *cache, const struct store_view *view, const uint8_t *zone_id);

/* Harmless for NULL. */
void tls_policy_release(struct tls_policy *policy);

/* The most specific rule for a host, which is in lower case and has no final dot. NULL if none covers it. */
const Selvedge__ClientCertificateHost *tls_policy_client_rule(const struct tls_policy *policy, struct bytes host);

/* The id of the certificate that this host's origins are shown, or NULL. */
const uint8_t *tls_policy_pull_certificate(const struct tls_policy *policy, struct bytes host);

/* They belong to the policy. NULL without memory. */
STACK_OF(X509) * tls_policy_client_authorities(struct tls_policy *policy);

/* Whether the connection's version and cipher suite are strong enough. */
bool tls_policy_admits(const struct tls_policy *policy, const struct tls_terms *terms);

/* Whether the connection uses TLS 1.3 or HTTP/2 although that has been turned off. */
bool tls_policy_has_withdrawn(const struct tls_policy *policy, const struct tls_terms *terms);
