/* Runs one message through the parser and the writer, as the proxy would, with no socket. */
#pragma once

#include "http/h1/write.h"

struct transcript {
    enum h1_status status;
    enum http_failure failure;
    bool keeps_alive;
    enum h1_framing framing; /* Of what is passed on. */
    size_t taken;
    struct writer head; /* As it is passed on. */
    struct writer body; /* Decoded. */
};

/* The input arrives as `first` bytes and then `step` at a time. */
struct delivery {
    size_t first;
    size_t step;
};

static const struct delivery at_once = {SIZE_MAX, SIZE_MAX};

/* Reads a request, or if `request` is given, a response to it. */
struct transcript transcribe(struct bytes input, const struct http_request *request, struct delivery delivery);
void transcript_free(struct transcript *transcript);

/* After a failure, how much had been passed on does not count. */
bool transcripts_agree(const struct transcript *a, const struct transcript *b);
