#include "keys/keyring.h"

#include "base/log.h"
#include "store/format.h"
#include "store/tables.h"

#include <openssl/hmac.h>
#include <openssl/pem.h>
#include <openssl/rand.h>

bool secret_derive(struct bytes source, struct bytes purpose, struct secret *secret)
{
    return HMAC(EVP_sha256(), source.data, (int)source.length, purpose.data, purpose.length, secret->bytes, NULL);
}

bool keyring_derive_wrapper(const char *key_path, struct secret *wrapper)
{
    BIO *file = BIO_new_file(key_path, "r");
    EVP_PKEY *key = file ? PEM_read_bio_PrivateKey(file, NULL, NULL, "") : NULL;
    /* Encoded anew, so that it does not matter how the file is written. */
    uint8_t *encoded = NULL;
    int length = key ? i2d_PrivateKey(key, &encoded) : 0;
    bool is_derived =
        length > 0 && secret_derive(bytes_of(encoded, (size_t)length), BYTES("selvedge keyring"), wrapper);
    OPENSSL_clear_free(encoded, length > 0 ? (size_t)length : 0);
    EVP_PKEY_free(key);
    BIO_free(file);
    if (!is_derived)
        log_error("cannot read the key in %s", key_path);
    return is_derived;
}

/* Checks `tag` when decrypting, and fills it in when encrypting. */
static bool run_cipher(bool encrypts, const struct secret *key, const uint8_t *nonce, struct bytes associated,
                       struct bytes input, uint8_t *output, uint8_t *tag)
{
    /* Kept for the life of the process: looking the algorithm up costs more than opening a value. */
    static EVP_CIPHER *algorithm;
    if (!algorithm)
        algorithm = EVP_CIPHER_fetch(NULL, "AES-256-GCM", NULL);

    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int length;
    bool is_done = algorithm && context && EVP_CipherInit_ex2(context, algorithm, key->bytes, nonce, encrypts, NULL) &&
                   EVP_CipherUpdate(context, NULL, &length, associated.data, (int)associated.length) &&
                   EVP_CipherUpdate(context, output, &length, input.data, (int)input.length) &&
                   (encrypts || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, SEAL_TAG_SIZE, tag) > 0) &&
                   EVP_CipherFinal_ex(context, output + length, &length) &&
                   (!encrypts || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, SEAL_TAG_SIZE, tag) > 0);
    EVP_CIPHER_CTX_free(context);
    return is_done;
}

static bool decrypt(const struct secret *key, struct bytes nonce, struct bytes associated, struct bytes ciphertext,
                    struct writer *plain)
{
    if (nonce.length != SEAL_NONCE_SIZE || ciphertext.length <= SEAL_TAG_SIZE)
        return false;
    size_t length = ciphertext.length - SEAL_TAG_SIZE;
    uint8_t *output = writer_reserve(plain, length);
    return output && run_cipher(false, key, nonce.data, associated, bytes_of(ciphertext.data, length), output,
                                (uint8_t *)ciphertext.data + length);
}

bool keyring_find(const struct store_view *view, const struct secret *wrapper, struct bytes id, struct secret *key)
{
    struct bytes row;
    if (id.length != STORE_ID_SIZE || !table_get(view, TABLE_KEYRING, id, &row))
        return false;
    struct reader reader = reader_on(row);
    struct bytes nonce = read_bytes(&reader, SEAL_NONCE_SIZE);
    struct writer plain = writer_on(key->bytes, SECRET_SIZE);
    return decrypt(wrapper, nonce, id, reader.rest, &plain) && plain.length == SECRET_SIZE;
}

bool keyring_wrap(const struct secret *wrapper, const Selvedge__SealingKey *key, struct wrapped_key *wrapped)
{
    return RAND_bytes(wrapped->nonce, SEAL_NONCE_SIZE) > 0 &&
           run_cipher(true, wrapper, wrapped->nonce, bytes_of_field(key->id), bytes_of_field(key->secret),
                      wrapped->ciphertext, wrapped->tag);
}

enum unsealing keyring_unseal(const struct store_view *view, const struct secret *wrapper, const uint8_t *scope_id,
                              const Selvedge__Sealed *sealed, struct writer *plain)
{
    if (!sealed || sealed->key_id.len != STORE_ID_SIZE)
        return UNSEALING_FAILED;
    struct secret key;
    if (!keyring_find(view, wrapper, bytes_of_field(sealed->key_id), &key))
        return UNSEALING_LACKS_KEY;
    bool is_open = decrypt(&key, bytes_of_field(sealed->nonce), bytes_of(scope_id, STORE_ID_SIZE),
                           bytes_of_field(sealed->ciphertext), plain);
    OPENSSL_cleanse(&key, sizeof key);
    return is_open ? UNSEALED : UNSEALING_FAILED;
}
