/* Whatever entries load can judge any request, alike in a trial and in the proxy. The input is a Trial. */
#include "../tests/firewall/judging_laws.h"
#include "../tests/firewall/sample_trial.h"
#include "../tests/support/sample.h"
#include "base/unpack.h"
#include "firewall/trial.h"
#include "seeding.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (seed % MUTATIONS_PER_SEED)
        return LLVMFuzzerMutate(data, size, max_size);
    struct arena arena = arena_with_limit(1 << 20);
    const Selvedge__Trial *trial = sample_trial(seed, &arena);
    size = selvedge__trial__get_packed_size(trial) <= max_size ? selvedge__trial__pack(trial, data) : 0;
    arena_clear(&arena);
    return size;
}

static void discard(ProtobufCBuffer *buffer, size_t length, const uint8_t *data)
{
    (void)buffer, (void)length, (void)data;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = arena_with_limit(64 << 20);
    bool lacked_room;
    const Selvedge__Trial *trial = unpack(&selvedge__trial__descriptor, bytes_of(data, size), &arena, &lacked_room);
    if (trial && require_judging_laws(trial, &(unsigned){0}))
        REQUIRE(!trial_run(bytes_of(data, size), 1, &(ProtobufCBuffer){discard}));
    arena_clear(&arena);
    return 0;
}
