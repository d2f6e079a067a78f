/* The sealing keys, which the store holds wrapped, and the values that they open. For control and the keyholders. */
#pragma once

#include "base/writer.h"
#include "proto/edge.pb-c.h"
#include "store/store.h"

#include <openssl/evp.h>

enum {
    SECRET_SIZE = 32,
    SEAL_NONCE_SIZE = 12,
    SEAL_TAG_SIZE = 16,
    MAX_SEALED_SIZE = 4096, /* An RSA key of 4,096 bits takes 2,400 bytes. */
};

struct secret {
    uint8_t bytes[SECRET_SIZE];
};

/* A row of the keyring's table: a key under AES-256-GCM, with its id as associated data. */
struct wrapped_key {
    uint8_t nonce[SEAL_NONCE_SIZE];
    uint8_t ciphertext[SECRET_SIZE];
    uint8_t tag[SEAL_TAG_SIZE];
};

enum unsealing {
    UNSEALED,
    UNSEALING_LACKS_KEY,
    UNSEALING_FAILED,
};

/* Secrets with different purposes are unrelated. Fails only when memory runs out. */
bool secret_derive(struct bytes source, struct bytes purpose, struct secret *secret);

/* Makes the key that wraps the keyring from the PEM file of the edge's own key. Logs why it fails. */
bool keyring_derive_wrapper(const char *key_path, struct secret *wrapper);

/* Fails also for a key that was wrapped under another identity. */
bool keyring_find(const struct store_view *view, const struct secret *wrapper, struct bytes id, struct secret *key);

/* The secret must have SECRET_SIZE bytes. */
bool keyring_wrap(const struct secret *wrapper, const Selvedge__SealingKey *key, struct wrapped_key *wrapped);

/* Appends the value to `plain`, which the caller must wipe whatever the outcome. `sealed` may be NULL or malformed. */
enum unsealing keyring_unseal(const struct store_view *view, const struct secret *wrapper, const uint8_t *scope_id,
                              const Selvedge__Sealed *sealed, struct writer *plain);
