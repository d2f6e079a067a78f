/* Whatever reaches the exporter, it waits only while it has room, and answers in full or not at all. */
#include "vitals/scrape.h"
#include "seeding.h"

#include <assert.h>

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (seed % MUTATIONS_PER_SEED)
        return LLVMFuzzerMutate(data, size, max_size);
    struct writer input = writer_on(data, max_size);
    write_text(&input, "GET /metrics?a=b HTTP/1.1\r\nHost: edge\r\n\r\n");
    return input.length;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint8_t buffer[SCRAPE_MAX_RESPONSE];
    struct writer response = writer_on(buffer, sizeof buffer);
    if (scrape_respond(bytes_of(data, size), "edge-1", &response))
        assert(!response.overflowed && bytes_start_with(writer_bytes(&response), BYTES("HTTP/1.1 ")));
    else
        assert(size < SCRAPE_MAX_HEAD && !response.length);
    return 0;
}
