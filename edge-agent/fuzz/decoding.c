/* Whatever an origin calls compressed, each step of its decoder moves, ends or fails. The first byte names the coding.
 */
#include "../tests/support/sample.h"
#include "http/body/coder.h"
#include "seeding.h"

enum {
    CODINGS = CODING_OTHER - CODING_GZIP,
    MAX_OUTPUT = 1 << 20,
};

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (seed % MUTATIONS_PER_SEED || max_size < 256)
        return LLVMFuzzerMutate(data, size, max_size);
    data[0] = (uint8_t)(seed >> 8);
    struct coder coder = {.coding = CODING_GZIP + data[0] % CODINGS, .direction = CODER_ENCODES};
    struct bytes page = BYTES("<html><head><title>A page</title></head><body>A page, a page</body></html>");
    struct writer out = writer_on(data + 1, max_size - 1);
    while (coder_step(&coder, CODER_FINISH, &page, &out) == CODER_MORE && out.length < out.capacity)
        continue;
    coder_clear(&coder);
    return 1 + out.length;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    struct coder coder = {.coding = CODING_GZIP + data[0] % CODINGS, .direction = CODER_DECODES};
    size_t piece_size = 1 + data[0] / CODINGS;
    struct bytes rest = bytes_of(data + 1, size - 1);
    for (size_t total = 0; rest.length && total < MAX_OUTPUT;) {
        uint8_t room[4096];
        struct writer out = writer_on(room, sizeof room);
        size_t offered = rest.length < piece_size ? rest.length : piece_size;
        struct bytes piece = bytes_of(rest.data, offered);
        if (coder_step(&coder, CODER_CONTINUE, &piece, &out) == CODER_FAILED)
            break;
        REQUIRE(!out.overflowed && (piece.length < offered || out.length));
        rest = bytes_after(rest, offered - piece.length);
        total += out.length;
    }
    coder_clear(&coder);
    return 0;
}
