/* Key methods are deprecated, but a provider would have to take over every other use of EC and RSA keys as well. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "keys/remote.h"

#include "keys/pause.h"

#include <openssl/ec.h>
#include <openssl/rsa.h>

/* A key's "app data", which it frees. */
struct key_name {
    uint8_t zone_id[STORE_ID_SIZE];
    uint8_t certificate_id[STORE_ID_SIZE];
};

static int sign_ec(int type, const uint8_t *digest, int digest_length, uint8_t *signature, unsigned *length,
                   const BIGNUM *inverse, const BIGNUM *r, EC_KEY *key)
{
    (void)type, (void)inverse, (void)r;
    const struct key_name *name = EC_KEY_get_ex_data(key, 0);
    struct key_request request = {KEY_SIGN_ECDSA, name->zone_id, name->certificate_id,
                                  bytes_of(digest, (size_t)digest_length)};
    bool is_slow = EC_GROUP_get_curve_name(EC_KEY_get0_group(key)) != NID_X9_62_prime256v1;
    *length = (unsigned)pause_for_keyholder(request, is_slow, signature, (size_t)ECDSA_size(key));
    return *length > 0;
}

static int sign_rsa(int input_length, const uint8_t *input, uint8_t *signature, RSA *key, int padding)
{
    const struct key_name *name = RSA_get_ex_data(key, 0);
    struct key_request request = {padding == RSA_NO_PADDING ? KEY_SIGN_PSS : KEY_SIGN_PKCS1, name->zone_id,
                                  name->certificate_id, bytes_of(input, (size_t)input_length)};
    size_t length = pause_for_keyholder(request, true, signature, (size_t)RSA_size(key));
    return length ? (int)length : -1;
}

static void finish_ec(EC_KEY *key)
{
    free(EC_KEY_get_ex_data(key, 0));
}

static int finish_rsa(RSA *key)
{
    free(RSA_get_ex_data(key, 0));
    return RSA_meth_get_finish(RSA_PKCS1_OpenSSL())(key);
}

static const EC_KEY_METHOD *ec_method(void)
{
    static EC_KEY_METHOD *method;
    if (!method && (method = EC_KEY_METHOD_new(EC_KEY_OpenSSL()))) {
        EC_KEY_METHOD_set_init(method, NULL, finish_ec, NULL, NULL, NULL, NULL);
        EC_KEY_METHOD_set_sign(method, sign_ec, NULL, NULL);
    }
    return method;
}

static const RSA_METHOD *rsa_method(void)
{
    static RSA_METHOD *method;
    if (!method && (method = RSA_meth_dup(RSA_PKCS1_OpenSSL()))) {
        RSA_meth_set_finish(method, finish_rsa);
        RSA_meth_set_priv_enc(method, sign_rsa);
    }
    return method;
}

static struct key_name *copy_name(const struct key_name *name)
{
    struct key_name *copy = malloc(sizeof *copy);
    if (copy)
        *copy = *name;
    return copy;
}

static bool stand_in_for_ec(EVP_PKEY *public_key, const struct key_name *name)
{
    EC_KEY *key = EVP_PKEY_get1_EC_KEY(public_key);
    struct key_name *copy = copy_name(name);
    bool is_named =
        key && copy && ec_method() && EC_KEY_set_method(key, ec_method()) && EC_KEY_set_ex_data(key, 0, copy);
    if (!is_named)
        free(copy);
    bool is_made = is_named && EVP_PKEY_set1_EC_KEY(public_key, key);
    EC_KEY_free(key);
    return is_made;
}

static bool stand_in_for_rsa(EVP_PKEY *public_key, const struct key_name *name)
{
    RSA *key = EVP_PKEY_get1_RSA(public_key);
    struct key_name *copy = copy_name(name);
    bool is_named = key && copy && rsa_method() && RSA_set_method(key, rsa_method()) && RSA_set_ex_data(key, 0, copy);
    if (!is_named)
        free(copy);
    bool is_made = is_named && EVP_PKEY_set1_RSA(public_key, key);
    RSA_free(key);
    return is_made;
}

EVP_PKEY *keyholder_key(const uint8_t *zone_id, const uint8_t *certificate_id, X509 *leaf)
{
    struct key_name name;
    memcpy(name.zone_id, zone_id, STORE_ID_SIZE);
    memcpy(name.certificate_id, certificate_id, STORE_ID_SIZE);
    EVP_PKEY *key = X509_get_pubkey(leaf);
    int type = key ? EVP_PKEY_get_base_id(key) : EVP_PKEY_NONE;
    if ((type == EVP_PKEY_EC && stand_in_for_ec(key, &name)) || (type == EVP_PKEY_RSA && stand_in_for_rsa(key, &name)))
        return key;
    EVP_PKEY_free(key);
    return NULL;
}
