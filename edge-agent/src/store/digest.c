#include "store/digest.h"

#include <openssl/evp.h>

bool digest_of_entry(struct bytes key, struct bytes value, struct digest *hash)
{
    /* Kept for the life of the process: looking the algorithm up costs more than hashing an entry. */
    static EVP_MD *algorithm;
    static EVP_MD_CTX *context;
    if (!algorithm)
        algorithm = EVP_MD_fetch(NULL, "SHA256", NULL);
    if (!context)
        context = EVP_MD_CTX_new();

    uint8_t key_length[4];
    put_u32(key_length, (uint32_t)key.length);
    return algorithm && context && EVP_DigestInit_ex2(context, algorithm, NULL) &&
           EVP_DigestUpdate(context, key_length, sizeof key_length) &&
           EVP_DigestUpdate(context, key.data, key.length) && EVP_DigestUpdate(context, value.data, value.length) &&
           EVP_DigestFinal_ex(context, hash->bytes, NULL);
}

/* Adds `hash`, or with `negate` its two's complement. */
static void accumulate(struct digest *sum, const struct digest *hash, bool negate)
{
    uint64_t carry = negate;
    for (size_t end = DIGEST_SIZE; end; end -= 4) {
        uint32_t word = load_u32(hash->bytes + end - 4);
        carry += (uint64_t)load_u32(sum->bytes + end - 4) + (negate ? ~word : word);
        put_u32(sum->bytes + end - 4, (uint32_t)carry);
        carry >>= 32;
    }
}

void digest_add(struct digest *sum, struct digest hash)
{
    accumulate(sum, &hash, false);
}

void digest_subtract(struct digest *sum, struct digest hash)
{
    accumulate(sum, &hash, true);
}
