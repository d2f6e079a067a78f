/* A zone's Certificate, ready to be shown. Its key only stands for the one that the keyholder has. */
#pragma once

#include "store/cache.h"
#include "tls/suites.h"

#include <openssl/x509.h>

struct tls_certificate {
    struct cached cached;
    X509 *leaf;
    STACK_OF(X509) * issuers;
    EVP_PKEY *key;
    enum key_type key_type;
};

extern const struct cache_kind tls_certificates;

/* A new reference. NULL if there is no such certificate, or no memory. */
struct tls_certificate *tls_certificate_find(struct entry_cache *cache, const struct store_view *view,
                                             const uint8_t *zone_id, const uint8_t *certificate_id);

/* Harmless for NULL. */
void tls_certificate_release(struct tls_certificate *certificate);

/* Has a connection show it, in either role. The connection takes references of its own to the parts. */
bool tls_certificate_show(const struct tls_certificate *certificate, SSL *tls);
