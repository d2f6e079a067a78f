/* What visitors send to a challenge is read within bounds, reads back the same, and proves nothing by chance. */
#include "../tests/support/sample.h"
#include "challenge/text.h"
#include "challenge/token.h"
#include "challenge/work.h"
#include "seeding.h"

#include <openssl/sha.h>

#define CHALLENGE BYTES("a challenge")

static const struct token_key *token_key(void)
{
    static struct token_key key;
    if (!key.verifier) {
        uint8_t modulus[TOKEN_MODULUS_SIZE];
        memset(modulus, 0xc5, sizeof modulus);
        token_key_make(modulus, &key);
        REQUIRE(key.verifier);
    }
    return &key;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (seed % MUTATIONS_PER_SEED)
        return LLVMFuzzerMutate(data, size, max_size);
    struct writer input = writer_on(data, max_size);
    struct token token = {.type = {0, TOKEN_TYPE}};
    memcpy(token.key_id, token_key()->id, DIGEST_SIZE);
    SHA256(CHALLENGE.data, CHALLENGE.length, token.challenge_digest);
    struct token_request request = {.type = {0, TOKEN_TYPE}, .truncated_key_id = token.key_id[DIGEST_SIZE - 1]};
    switch (seed / MUTATIONS_PER_SEED % 4) {
    case 0:
        write_text(&input, "PrivateToken a=\"\\\",\", token=\"");
        write_base64url(&input, bytes_of(&token, sizeof token));
        write_text(&input, "\"");
        break;
    case 1:
        write_bytes(&input, bytes_of(&request, sizeof request));
        break;
    case 2:
        write_hex(&input, bytes_of(&token, sizeof(struct solution)));
        break;
    default:
        write_text(&input, "a=b; cf_clearance=");
        write_hex(&input, bytes_of(&token, STAMP_SIZE));
    }
    return input.length;
}

static void require_same(void (*write)(struct writer *, struct bytes), struct bytes decoded, struct bytes text)
{
    uint8_t buffer[1024];
    struct writer again = writer_on(buffer, sizeof buffer);
    write(&again, decoded);
    REQUIRE(bytes_equal(writer_bytes(&again), text));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = bytes_of(data, size);
    struct bytes value;
    struct token token;
    if (read_private_token(input, &value) && token_parse(value, &token)) {
        require_same(write_base64url, bytes_of(&token, sizeof token), value);
        REQUIRE(!token_is_valid(&token, CHALLENGE, token_key()));
    }
    struct token_request request;
    REQUIRE(!token_request_parse(input, token_key(), &request) || request.blinded[0] <= 0xc5);
    struct solution solution;
    if (solution_parse(input, &solution)) {
        require_same(write_hex, bytes_of(&solution, sizeof solution), input);
        REQUIRE(!solution_is_right(&solution));
    }
    for (uint8_t sealed[STAMP_SIZE]; take_cookie(&input, BYTES("cf_clearance"), &value);)
        if (hex_decode(value, sealed, sizeof sealed))
            require_same(write_hex, bytes_of(sealed, sizeof sealed), value);
    return 0;
}
