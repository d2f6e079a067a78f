/* libFuzzer's hooks. A target needs no corpus: its mutator now and then starts over from a valid input of its own. */
#pragma once

#include "base/writer.h"

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

enum {
    MUTATIONS_PER_SEED = 32
};

/* The whole mutator of a target whose valid inputs are these texts. */
static inline size_t mutate_texts(uint8_t *data, size_t size, size_t max_size, unsigned seed, const char *const texts[],
                                  size_t count)
{
    if (seed % MUTATIONS_PER_SEED)
        return LLVMFuzzerMutate(data, size, max_size);
    struct writer input = writer_on(data, max_size);
    write_text(&input, texts[(seed >> 16) % count]);
    return input.length;
}
