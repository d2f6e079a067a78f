/* A hand-over's message that is read has a text that ends, and is written back as it came. */
#include "../tests/support/sample.h"
#include "handover/message.h"
#include "seeding.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (seed % MUTATIONS_PER_SEED)
        return LLVMFuzzerMutate(data, size, max_size);
    struct handover_message message = {.kind = (seed >> 8) % HANDOVER_KINDS, .note = seed};
    memset(message.text, 'x', (seed >> 16) % sizeof message.text);
    struct writer writer = writer_on(data, max_size);
    handover_write(&writer, &message);
    return writer.length;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct handover_message message;
    if (!handover_read(bytes_of(data, size), &message))
        return 0;
    REQUIRE(memchr(message.text, '\0', sizeof message.text));
    if (message.version != HANDOVER_VERSION) {
        REQUIRE(message.kind == HANDOVER_REFUSAL || message.kind == HANDOVER_KINDS);
        return 0;
    }
    uint8_t again[HANDOVER_MESSAGE_SIZE];
    struct writer writer = writer_on(again, sizeof again);
    handover_write(&writer, &message);
    REQUIRE(bytes_equal(writer_bytes(&writer), bytes_of(data, size)));
    return 0;
}
