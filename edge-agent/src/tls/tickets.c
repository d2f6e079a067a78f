#include "tls/tickets.h"

#include "base/domain.h"
#include "keys/tickets.h"

#include <openssl/core_names.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>

/* What OpenSSL wants to hear. */
enum {
    TICKET_ERROR = -1,
    TICKET_UNKNOWN,
    TICKET_GOOD,
    TICKET_GOOD_ONCE,
};

/* Looked up once, since each look-up by name costs more than the work itself. */
static EVP_CIPHER *aes;
static EVP_MD *sha256;

static bool use_key(const struct ticket_key *key, const uint8_t *iv, EVP_CIPHER_CTX *cipher, EVP_MAC_CTX *mac,
                    bool is_sealing)
{
    OSSL_PARAM digest[] = {OSSL_PARAM_utf8_string(OSSL_MAC_PARAM_DIGEST, "SHA256", 6), OSSL_PARAM_END};
    return EVP_CipherInit_ex2(cipher, aes, key->cipher_secret, iv, is_sealing, NULL) &&
           EVP_MAC_init(mac, key->mac_secret, sizeof key->mac_secret, digest);
}

static int seal(uint8_t *name, uint8_t *iv, EVP_CIPHER_CTX *cipher, EVP_MAC_CTX *mac)
{
    /* Declining would have OpenSSL 3.0 send an empty ticket, which TLS 1.3 forbids. So it gets one that opens nowhere.
     */
    struct ticket_key throwaway;
    const struct ticket_key *key = ticket_key_current();
    if (!key && RAND_bytes((uint8_t *)&throwaway, sizeof throwaway) == 1)
        key = &throwaway;
    if (!key || RAND_bytes(iv, EVP_CIPHER_get_iv_length(aes)) != 1)
        return TICKET_ERROR;
    memcpy(name, key->name, TICKET_NAME_SIZE);
    return use_key(key, iv, cipher, mac, true) ? TICKET_GOOD : TICKET_ERROR;
}

static int on_ticket(SSL *tls, uint8_t *name, uint8_t *iv, EVP_CIPHER_CTX *cipher, EVP_MAC_CTX *mac, int is_sealing)
{
    if (is_sealing)
        return seal(name, iv, cipher, mac);
    const struct ticket_key *key = ticket_key_find(name);
    if (!key)
        return TICKET_UNKNOWN;
    if (!use_key(key, iv, cipher, mac, false))
        return TICKET_ERROR;
    /* Clients of TLS 1.3 use a ticket once, so that nobody can link their connections. */
    return SSL_version(tls) == TLS1_3_VERSION ? TICKET_GOOD_ONCE : TICKET_GOOD;
}

bool tickets_enable(SSL_CTX *context)
{
    aes = EVP_CIPHER_fetch(NULL, "AES-256-CBC", NULL);
    sha256 = EVP_MD_fetch(NULL, "SHA256", NULL);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_timeout(context, TICKET_LIFETIME_SECONDS);
    return aes && sha256 && SSL_CTX_set_num_tickets(context, 1) &&
           SSL_CTX_set_tlsext_ticket_key_evp_cb(context, on_ticket);
}

bool tickets_confine(SSL *tls, const struct tls_policy *policy, struct bytes host)
{
    uint8_t room[STORE_ID_SIZE + DIGEST_SIZE + DOMAIN_TEXT_SIZE];
    struct writer bounds = writer_on(room, sizeof room);
    write_bytes(&bounds, bytes_of(policy->cached.name.zone_id, STORE_ID_SIZE));
    write_bytes(&bounds, digest_bytes(&policy->cached.hash));
    write_bytes(&bounds, host);
    struct digest context;
    return !bounds.overflowed && EVP_Digest(bounds.data, bounds.length, context.bytes, NULL, sha256, NULL) &&
           SSL_set_session_id_context(tls, context.bytes, DIGEST_SIZE);
}
