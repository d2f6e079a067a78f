/* What the two HTTP fuzzers share. */
#pragma once

#include "http/message.h"

/*
 * Spells a message from the fuzzer's input and reads it as a request, or if `request` is given, as a response to that.
 * Aborts unless it reads the same however it is split, and what is passed on reads back as the same message.
 */
void fuzz_http_message(struct bytes input, const struct http_request *request);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
