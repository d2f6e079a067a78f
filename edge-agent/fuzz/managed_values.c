/* Transformations keep to their room, comparisons agree with plain ones, and the prefilter loses no match. */
#include "../tests/waf/promises.h"
#include "seeding.h"

enum {
    SEED_SIZE = 300
};

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (seed % MUTATIONS_PER_SEED)
        return LLVMFuzzerMutate(data, size, max_size);
    fill_with_noise(data, max_size < SEED_SIZE ? max_size : SEED_SIZE, seed);
    return max_size < SEED_SIZE ? max_size : SEED_SIZE;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = arena_with_limit(SIZE_MAX);
    struct invention invention = {.choices = reader_on(bytes_of(data, size)), .arena = &arena};
    hold_transformations_to_promises(&invention);
    hold_comparison_to_promises(&invention, &(struct tally){0});
    arena_clear(&arena);
    return 0;
}
