/* The messages of Privacy Pass (RFC 9577), for publicly verifiable tokens (RFC 9578, type 2). */
#pragma once

#include "keys/protocol.h"

#include <openssl/types.h>

enum {
    TOKEN_TYPE = 2,
    TOKEN_CONTEXT_SIZE = 32,
    TOKEN_KEY_SIZE = 342,
};

struct token_key {
    uint8_t encoded[TOKEN_KEY_SIZE]; /* As a SubjectPublicKeyInfo. */
    uint8_t id[DIGEST_SIZE];
    EVP_PKEY *verifier;
};

/* These two are laid out as on the wire. */
struct token {
    uint8_t type[2];
    uint8_t nonce[32];
    uint8_t challenge_digest[DIGEST_SIZE];
    uint8_t key_id[DIGEST_SIZE];
    uint8_t authenticator[TOKEN_MODULUS_SIZE];
};

struct token_request {
    uint8_t type[2];
    uint8_t truncated_key_id;
    uint8_t blinded[TOKEN_MODULUS_SIZE];
};

/* Leaves `verifier` NULL when memory runs out. */
void token_key_make(const uint8_t modulus[static TOKEN_MODULUS_SIZE], struct token_key *key);
void token_key_clear(struct token_key *key);

/* A TokenChallenge that names one server as both issuer and origin. `port` may be empty. */
void write_token_challenge(struct writer *writer, struct bytes host, struct bytes port,
                           const uint8_t context[static TOKEN_CONTEXT_SIZE]);

bool token_parse(struct bytes base64url, struct token *token);

/* Whether it answers this TokenChallenge and is signed with this key. */
bool token_is_valid(const struct token *token, struct bytes challenge, const struct token_key *key);

/* Whether `body` is a TokenRequest that this key can sign. */
bool token_request_parse(struct bytes body, const struct token_key *key, struct token_request *request);
