/* Whatever tree arrives is refused with a reason or can be judged, and no shortcut changes its verdict. */
#include "../tests/rules/promises.h"
#include "seeding.h"

#include <stdlib.h>

enum {
    SEED_SIZE = 600
};

/* Any bytes make rules and requests, so noise is a good seed. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (seed % MUTATIONS_PER_SEED)
        return LLVMFuzzerMutate(data, size, max_size);
    size = max_size < SEED_SIZE ? max_size : SEED_SIZE;
    for (size_t i = 0; i < size; i++)
        data[i] = (uint8_t)rand_r(&seed);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = arena_with_limit(SIZE_MAX);
    struct inventor inventor = {reader_on(bytes_of(data, size)), &arena};
    struct census census = {0};
    if (invent_below(&inventor, 8))
        hold_program_to_promises(&inventor, &census);
    else
        hold_regex_to_promises(&inventor, &census);
    arena_clear(&arena);
    return 0;
}
