/* Normalizing twice is as normalizing once, no origin finds a dot segment afterwards, and a query keeps its meaning. */
#include "../tests/firewall/normal_laws.h"
#include "seeding.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (seed % MUTATIONS_PER_SEED)
        return LLVMFuzzerMutate(data, size, max_size);
    return make_awkward_target(seed / MUTATIONS_PER_SEED, data, max_size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    require_normal_laws(bytes_of(data, size), true);
    require_normal_laws(bytes_of(data, size), false);
    return 0;
}
