#include "challenge/work.h"

#include "challenge/text.h"

#include <openssl/sha.h>

bool solution_parse(struct bytes text, struct solution *solution)
{
    return hex_decode(text, solution, sizeof *solution);
}

bool solution_is_right(const struct solution *solution)
{
    uint8_t input[STAMP_SIZE + 4];
    memcpy(input, solution->puzzle, STAMP_SIZE);
    for (size_t i = 0; i < WORK_PARTS; i++) {
        if (i && load_u32(solution->numbers[i]) <= load_u32(solution->numbers[i - 1]))
            return false;
        memcpy(input + STAMP_SIZE, solution->numbers[i], 4);
        uint8_t hash[SHA256_DIGEST_LENGTH];
        if (!SHA256(input, sizeof input, hash) || load_u32(hash) >> (32 - WORK_BITS))
            return false;
    }
    return true;
}
