/*
 * Reads HTTP/1 messages from bytes that arrive in pieces of any size, and refuses whatever two parsers might read
 * differently. Zero the parser, read a head, and then read its body. After H1_FAILED, `failure` says why.
 */
#pragma once

#include "base/arena.h"
#include "http/failure.h"

#include <llhttp.h>

enum h1_status {
    H1_MORE,
    H1_DONE,
    H1_FAILED
};

enum h1_framing {
    H1_BY_LENGTH,
    H1_CHUNKED,
    H1_UNTIL_CLOSE
};

struct h1_parser {
    enum http_failure failure;
    /* These describe the last head. */
    bool is_http_1_0;
    bool keeps_alive;
    enum h1_framing framing;

    llhttp_t llhttp;
    size_t scanned;
    size_t lines;
    uint64_t remaining;
    size_t framing_run; /* Bytes of chunk sizes, extensions and trailers since the last payload. */
    uint32_t last_four_bytes;
};

/*
 * While these return H1_MORE, call them again with the same input and more behind it. H1_DONE takes the head off
 * `input`; the message then refers to `arena` alone.
 */
enum h1_status h1_read_request(struct h1_parser *parser, struct bytes *input, struct arena *arena,
                               struct http_request *request);
enum h1_status h1_read_response(struct h1_parser *parser, struct bytes *input, struct arena *arena,
                                const struct http_request *request, struct http_response *response);

/*
 * Takes body bytes from `input`, all of them unless the body ends, and decodes them where they lie: `input` must be
 * writable memory, and `payload` points into it. Trailers are dropped. Whoever sees the end of the connection decides
 * about H1_UNTIL_CLOSE.
 */
enum h1_status h1_read_body(struct h1_parser *parser, struct bytes *input, struct bytes *payload);
