#include "http_message.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    struct http_request request = {.method = data[0] & 1 ? BYTES("HEAD") : BYTES("GET"),
                                   .wants_websocket = data[0] & 2};
    fuzz_http_message(bytes_of(data + 1, size - 1), &request);
    return 0;
}
