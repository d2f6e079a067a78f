#include "tls/certificate.h"

#include "base/certificate.h"
#include "keys/remote.h"
#include "store/format.h"

#include <openssl/err.h>
#include <stdlib.h>

enum {
    BUDGET = 48 << 20,
    WEIGHT_OF_KEYS = 8 << 10,
    DECODED_PER_PACKED_BYTE = 2,
    P256_BITS = 256,
};

/* Most chains share their issuers, and parsing one costs half as much as a handshake. A collision merely forgets. */
static struct known_issuer {
    X509 *certificate;
    uint8_t *der;
    size_t length;
} known_issuers[64];

/* A new reference, or NULL. */
static X509 *parse_issuer(struct bytes der)
{
    struct known_issuer *known = &known_issuers[bytes_hash(der, 0) % COUNT_OF(known_issuers)];
    if (!known->certificate || !bytes_equal(bytes_of(known->der, known->length), der)) {
        X509_free(known->certificate);
        free(known->der);
        *known = (struct known_issuer){.der = malloc(der.length), .length = der.length};
        if (!known->der || !(known->certificate = certificate_parse(der)))
            return NULL;
        memcpy(known->der, der.data, der.length);
    }
    return X509_up_ref(known->certificate) ? known->certificate : NULL;
}

static enum key_type type_of(const EVP_PKEY *key)
{
    if (EVP_PKEY_get_base_id(key) == EVP_PKEY_RSA)
        return KEY_TYPE_RSA;
    return EVP_PKEY_get_bits(key) == P256_BITS ? KEY_TYPE_P256 : KEY_TYPE_P384;
}

static bool parse(struct tls_certificate *certificate, const struct entry_name *name,
                  const Selvedge__Certificate *message)
{
    if (!message || !message->n_chain || !(certificate->leaf = certificate_parse(bytes_of_field(message->chain[0]))) ||
        !(certificate->key = keyholder_key(name->zone_id, name->id, certificate->leaf)) ||
        !(certificate->issuers = sk_X509_new_reserve(NULL, (int)message->n_chain)))
        return false;
    certificate->key_type = type_of(certificate->key);
    for (size_t i = 1; i < message->n_chain; i++) {
        X509 *issuer = parse_issuer(bytes_of_field(message->chain[i]));
        if (!issuer)
            return false;
        sk_X509_push(certificate->issuers, issuer);
    }
    return true;
}

static void destroy(struct cached *cached)
{
    struct tls_certificate *certificate = CONTAINER_OF(cached, struct tls_certificate, cached);
    X509_free(certificate->leaf);
    sk_X509_pop_free(certificate->issuers, X509_free);
    EVP_PKEY_free(certificate->key);
    free(certificate);
}

static struct cached *decode(const struct entry_name *name, struct bytes packed)
{
    struct tls_certificate *certificate = malloc(sizeof *certificate);
    if (!certificate)
        return NULL;
    *certificate = (struct tls_certificate){
        .cached.weight = WEIGHT_OF_KEYS + DECODED_PER_PACKED_BYTE * packed.length,
        .cached.destroy = destroy,
    };
    Selvedge__Certificate *message = selvedge__certificate__unpack(NULL, packed.length, packed.data);
    bool is_parsed = parse(certificate, name, message);
    selvedge__certificate__free_unpacked(message, NULL);
    if (is_parsed)
        return &certificate->cached;
    ERR_clear_error();
    destroy(&certificate->cached);
    return NULL;
}

const struct cache_kind tls_certificates = {KIND_CERTIFICATE, BUDGET, decode};

struct tls_certificate *tls_certificate_find(struct entry_cache *cache, const struct store_view *view,
                                             const uint8_t *zone_id, const uint8_t *certificate_id)
{
    struct cached *cached = entry_cache_find(cache, view, zone_id, certificate_id);
    return cached ? CONTAINER_OF(cached, struct tls_certificate, cached) : NULL;
}

void tls_certificate_release(struct tls_certificate *certificate)
{
    if (certificate)
        cached_release(&certificate->cached);
}

bool tls_certificate_show(const struct tls_certificate *certificate, SSL *tls)
{
    return SSL_use_cert_and_key(tls, certificate->leaf, certificate->key, certificate->issuers, true) == 1;
}
