#include "challenge/stamp.h"

#include "base/reader.h"
#include "store/digest.h"

#include <openssl/core_names.h>

enum {
    CLAIMS_SIZE = 16,
    CLOCK_SKEW_SECONDS = 300,
    IPV6_NETWORK_SIZE = 8,
};

/* Kept for the life of the process: making one costs several times as much as using it. */
static EVP_MAC_CTX *hmac(void)
{
    static EVP_MAC_CTX *context;
    if (context)
        return context;
    EVP_MAC *algorithm = EVP_MAC_fetch(NULL, "HMAC", NULL);
    OSSL_PARAM digest[] = {OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_DIGEST, "SHA256", 6), OSSL_PARAM_END};
    if (algorithm && (context = EVP_MAC_CTX_new(algorithm)) && !EVP_MAC_CTX_set_params(context, digest)) {
        EVP_MAC_CTX_free(context);
        context = NULL;
    }
    EVP_MAC_free(algorithm);
    return context;
}

bool stamp_make(const struct secret *key, enum stamp_purpose purpose, const struct bearer *bearer, struct stamp stamp,
                uint8_t sealed[static STAMP_SIZE])
{
    uint8_t buffer[64];
    struct writer head = writer_on(buffer, sizeof buffer);
    write_u32(&head, stamp.time);
    write_u32(&head, stamp.issuer);
    write_u64(&head, stamp.serial);
    write_u8(&head, (uint8_t)purpose);
    write_bytes(&head, bytes_of(bearer->zone_id, STORE_ID_SIZE));
    write_u8(&head, bearer->address.length);
    write_bytes(&head, bytes_of(bearer->address.bytes, IPV6_NETWORK_SIZE));

    EVP_MAC_CTX *context = hmac();
    uint8_t tag[DIGEST_SIZE];
    if (!context || !EVP_MAC_init(context, key->bytes, SECRET_SIZE, NULL) ||
        !EVP_MAC_update(context, head.data, head.length) ||
        !EVP_MAC_update(context, bearer->user_agent.data, bearer->user_agent.length) ||
        !EVP_MAC_final(context, tag, &(size_t){0}, sizeof tag))
        return false;
    memcpy(sealed, head.data, CLAIMS_SIZE);
    memcpy(sealed + CLAIMS_SIZE, tag, STAMP_SIZE - CLAIMS_SIZE);
    return true;
}

struct stamp stamp_read(const uint8_t sealed[static STAMP_SIZE])
{
    struct reader serial = reader_on(bytes_of(sealed + 8, 8));
    return (struct stamp){load_u32(sealed), load_u32(sealed + 4), read_u64(&serial)};
}

bool stamp_is_genuine(const struct secret *key, enum stamp_purpose purpose, const struct bearer *bearer,
                      const uint8_t sealed[static STAMP_SIZE])
{
    uint8_t expected[STAMP_SIZE];
    return stamp_make(key, purpose, bearer, stamp_read(sealed), expected) &&
           CRYPTO_memcmp(expected, sealed, STAMP_SIZE) == 0;
}

bool stamp_is_fresh(struct stamp stamp, uint64_t now, uint32_t lifetime)
{
    return stamp.time <= now + CLOCK_SKEW_SECONDS && now < (uint64_t)stamp.time + lifetime;
}
