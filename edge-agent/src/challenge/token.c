#include "challenge/token.h"

#include "challenge/text.h"

#include <openssl/err.h>
#include <openssl/sha.h>
#include <openssl/x509.h>

#define SHA384_ALGORITHM "\x30\x0b\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02\x02"

/* Clients hash these very bytes, so no library's choice among equivalent encodings may come into them. */
#define BEFORE_MODULUS                                                                                           \
    BYTES("\x30\x82\x01\x52\x30\x3d"                                                                             \
          "\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x01\x0a\x30\x30"                          /* RSASSA-PSS */       \
          "\xa0\x0d" SHA384_ALGORITHM                                                     /* the hash */         \
          "\xa1\x1a\x30\x18\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x01\x08" SHA384_ALGORITHM /* MGF1 */             \
          "\xa2\x03\x02\x01\x30"                                                          /* 48 bytes of salt */ \
          "\x03\x82\x01\x0f\x00\x30\x82\x01\x0a\x02\x82\x01\x01\x00")
#define AFTER_MODULUS BYTES("\x02\x03\x01\x00\x01")

void token_key_make(const uint8_t modulus[static TOKEN_MODULUS_SIZE], struct token_key *key)
{
    struct writer encoded = writer_on(key->encoded, TOKEN_KEY_SIZE);
    write_bytes(&encoded, BEFORE_MODULUS);
    write_bytes(&encoded, bytes_of(modulus, TOKEN_MODULUS_SIZE));
    write_bytes(&encoded, AFTER_MODULUS);
    const uint8_t *start = key->encoded;
    key->verifier = SHA256(start, TOKEN_KEY_SIZE, key->id) ? d2i_PUBKEY(NULL, &start, TOKEN_KEY_SIZE) : NULL;
    ERR_clear_error();
}

void token_key_clear(struct token_key *key)
{
    EVP_PKEY_free(key->verifier);
    key->verifier = NULL;
}

static void write_server_name(struct writer *writer, struct bytes host, struct bytes port)
{
    write_u16(writer, (uint16_t)(host.length + (port.length ? 1 + port.length : 0)));
    write_bytes(writer, host);
    write_text(writer, port.length ? ":" : "");
    write_bytes(writer, port);
}

void write_token_challenge(struct writer *writer, struct bytes host, struct bytes port,
                           const uint8_t context[static TOKEN_CONTEXT_SIZE])
{
    write_u16(writer, TOKEN_TYPE);
    write_server_name(writer, host, port);
    write_u8(writer, TOKEN_CONTEXT_SIZE);
    write_bytes(writer, bytes_of(context, TOKEN_CONTEXT_SIZE));
    write_server_name(writer, host, port);
}

bool token_parse(struct bytes base64url, struct token *token)
{
    return base64url_decode(base64url, token, sizeof *token) && load_u16(token->type) == TOKEN_TYPE;
}

/* The key's own parameters choose the padding. */
static bool is_signed(const struct token *token, EVP_PKEY *verifier)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool is_verified = context && EVP_DigestVerifyInit(context, NULL, EVP_sha384(), NULL, verifier) > 0 &&
                       EVP_DigestVerify(context, token->authenticator, TOKEN_MODULUS_SIZE, (const uint8_t *)token,
                                        offsetof(struct token, authenticator)) == 1;
    EVP_MD_CTX_free(context);
    ERR_clear_error();
    return is_verified;
}

bool token_is_valid(const struct token *token, struct bytes challenge, const struct token_key *key)
{
    uint8_t digest[DIGEST_SIZE];
    return memcmp(token->key_id, key->id, DIGEST_SIZE) == 0 && SHA256(challenge.data, challenge.length, digest) &&
           memcmp(token->challenge_digest, digest, DIGEST_SIZE) == 0 && is_signed(token, key->verifier);
}

bool token_request_parse(struct bytes body, const struct token_key *key, struct token_request *request)
{
    if (body.length != sizeof *request)
        return false;
    memcpy(request, body.data, sizeof *request);
    return load_u16(request->type) == TOKEN_TYPE && request->truncated_key_id == key->id[DIGEST_SIZE - 1] &&
           memcmp(request->blinded, key->encoded + BEFORE_MODULUS.length, TOKEN_MODULUS_SIZE) < 0;
}
