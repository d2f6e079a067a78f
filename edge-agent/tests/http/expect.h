/* Assertions on messages. Each holds for the input whole, split in two at every place, and byte by byte. */
#pragma once

#include "transcript.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

struct expectation {
    const struct http_request *answering; /* NULL if the input is a request. */
    const char *input;
    enum http_failure failure;
    const char *head; /* As it is passed on, if that matters. */
    const char *body; /* NULL for none. */
    const char *rest; /* What must be left for the next message. */
    bool is_incomplete;
    bool closes;
};

#define EXPECT(...) expect((struct expectation){__VA_ARGS__})

void expect(struct expectation expectation);

/* `start`, then `filler` so many times, then `end`. Valid until the next call. */
const char *repeated(const char *start, const char *filler, size_t count, const char *end);
