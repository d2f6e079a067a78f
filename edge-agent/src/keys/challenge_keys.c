/* As in private_key.c. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "keys/challenge_keys.h"

#include "store/challenge.h"

#include <openssl/rsa.h>

struct opener {
    const struct store_view *view;
    const struct secret *wrapper;
    Selvedge__ChallengeKeys *listed;
};

bool token_key_parse(struct bytes pkcs8, struct private_key *key)
{
    if (private_key_parse(pkcs8, key) && key->rsa && RSA_bits(key->rsa) == 8 * TOKEN_MODULUS_SIZE &&
        BN_is_word(RSA_get0_e(key->rsa), RSA_F4))
        return true;
    private_key_free(key);
    return false;
}

static const Selvedge__ChallengeKey *key_of_day(const struct opener *opener, uint64_t day)
{
    for (size_t count = opener->listed->n_keys; count; count--)
        if (opener->listed->keys[count - 1]->not_before <= day * DAY_SECONDS)
            return opener->listed->keys[count - 1];
    return NULL;
}

static bool open_token_key(const struct opener *opener, uint64_t day, struct private_key *key)
{
    const Selvedge__ChallengeKey *listed = key_of_day(opener, day);
    uint8_t buffer[MAX_SEALED_SIZE];
    struct writer plain = writer_on(buffer, sizeof buffer);
    bool is_open =
        listed &&
        keyring_unseal(opener->view, opener->wrapper, platform_scope_id, listed->token_key, &plain) == UNSEALED &&
        token_key_parse(writer_bytes(&plain), key);
    OPENSSL_cleanse(buffer, plain.length);
    return is_open;
}

static bool list_modulus(const struct opener *opener, uint64_t day, uint8_t modulus[static TOKEN_MODULUS_SIZE])
{
    struct private_key key;
    if (!open_token_key(opener, day, &key))
        return false;
    BN_bn2binpad(RSA_get0_n(key.rsa), modulus, TOKEN_MODULUS_SIZE);
    private_key_free(&key);
    return true;
}

static bool derive_day_key(const struct secret *seed, uint64_t day, struct secret *key)
{
    uint8_t buffer[32];
    struct writer purpose = writer_on(buffer, sizeof buffer);
    write_text(&purpose, "selvedge challenge day");
    write_u64(&purpose, day);
    return secret_derive(bytes_of(seed->bytes, SECRET_SIZE), writer_bytes(&purpose), key);
}

static bool list_days(const struct opener *opener, struct challenge_keys *keys)
{
    struct secret seed;
    const Selvedge__ChallengeKey *opened = NULL;
    bool is_sound = true;
    for (const Selvedge__ChallengeKey *listed; is_sound && keys->count < CHALLENGE_DAYS; keys->count++) {
        uint64_t day = keys->today + 1 - keys->count;
        if (!(listed = key_of_day(opener, day)))
            break;
        struct writer plain = writer_on(seed.bytes, SECRET_SIZE);
        is_sound = (listed == opened || keyring_unseal(opener->view, opener->wrapper, platform_scope_id, listed->seed,
                                                       &plain) == UNSEALED) &&
                   derive_day_key(&seed, day, &keys->days[keys->count]) &&
                   (keys->count >= TOKEN_DAYS || list_modulus(opener, day, keys->token_moduli[keys->count]));
        opened = listed;
    }
    OPENSSL_cleanse(&seed, sizeof seed);
    return is_sound;
}

/* No entry is like an empty one. */
static Selvedge__ChallengeKeys *read_entry(const struct store_view *view, struct digest *hash)
{
    struct store_message entry = store_read_challenge_keys(view);
    *hash = entry.hash;
    return selvedge__challenge_keys__unpack(NULL, entry.packed.length, entry.packed.data);
}

bool challenge_keys_list(const struct store_view *view, const struct secret *wrapper, uint64_t today,
                         struct challenge_keys *keys)
{
    *keys = (struct challenge_keys){.today = today};
    struct opener opener = {view, wrapper, read_entry(view, &keys->source)};
    bool is_listed = opener.listed && list_days(&opener, keys);
    selvedge__challenge_keys__free_unpacked(opener.listed, NULL);
    return is_listed;
}

bool challenge_keys_sign(const struct store_view *view, const struct secret *wrapper, uint64_t today,
                         struct bytes input, uint8_t signature[static TOKEN_MODULUS_SIZE])
{
    struct reader reader = reader_on(input);
    uint64_t day = read_u32(&reader);
    struct bytes blinded = read_bytes(&reader, TOKEN_MODULUS_SIZE);
    if (!reader_finished(&reader) || day + 1 < today || day > today + 1)
        return false;

    struct digest unused;
    struct opener opener = {view, wrapper, read_entry(view, &unused)};
    struct private_key key = {0};
    /* OpenSSL refuses a message that is not below the modulus, and checks the result against faults. */
    bool is_signed = opener.listed && open_token_key(&opener, day, &key) &&
                     RSA_private_encrypt(TOKEN_MODULUS_SIZE, blinded.data, signature, key.rsa, RSA_NO_PADDING) > 0;
    private_key_free(&key);
    selvedge__challenge_keys__free_unpacked(opener.listed, NULL);
    return is_signed;
}
