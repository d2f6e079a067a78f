/* Whatever entry arrives is refused with a reason or can inspect requests, and the sieve changes no verdict. */
#include "../tests/waf/promises.h"
#include "seeding.h"

enum {
    SEED_SIZE = 1024
};

/* Any bytes make a set and requests, so noise is a good seed. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (seed % MUTATIONS_PER_SEED)
        return LLVMFuzzerMutate(data, size, max_size);
    size = max_size < SEED_SIZE ? max_size : SEED_SIZE;
    fill_with_noise(data, size, seed);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = arena_with_limit(SIZE_MAX);
    struct invention invention = {.choices = reader_on(bytes_of(data, size)), .arena = &arena};
    unsigned damage = choose(&invention, 8);
    struct bytes entry = damage == 7 ? bytes_after(bytes_of(data, size), 1) : pack_set(invent_set(&invention), &arena);
    for (; damage > 3 && damage < 7; damage--)
        ((uint8_t *)entry.data)[read_u16(&invention.choices) % entry.length] = read_u8(&invention.choices);
    hold_set_to_promises(&invention, entry, &(struct tally){0});
    arena_clear(&arena);
    return 0;
}
