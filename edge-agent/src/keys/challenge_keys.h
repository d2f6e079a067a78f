/* What a keyholder does with the platform's ChallengeKeys. */
#pragma once

#include "keys/keyring.h"
#include "keys/private_key.h"

/* Fails unless this is PKCS#8 of a key that the contract allows for tokens. */
bool token_key_parse(struct bytes pkcs8, struct private_key *key);

/* Fails if a value does not open. */
bool challenge_keys_list(const struct store_view *view, const struct secret *wrapper, uint64_t today,
                         struct challenge_keys *keys);

/* BlindSign of RFC 9474. It opens no key but a token key, and only that of a day next to `today` or of that itself. */
bool challenge_keys_sign(const struct store_view *view, const struct secret *wrapper, uint64_t today,
                         struct bytes input, uint8_t signature[static TOKEN_MODULUS_SIZE]);
