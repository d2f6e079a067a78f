#include "http_message.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_http_message(bytes_of(data, size), NULL);
    return 0;
}
