/* Writes HTTP/1.1 messages from their parsed form. No byte of framing is ever copied from the other side. */
#pragma once

#include "base/writer.h"
#include "http/h1/parser.h"

enum {
    H1_MAX_WRITTEN_HEAD = HTTP_MAX_HEAD + 2048, /* With the edge's own fields, and a space after every colon. */
    H1_MAX_BODY_OVERHEAD = 32,                  /* Around one piece, with the end of the body. */
};

/* What a response says about the visitor's connection. */
enum h1_persistence {
    H1_STAYS_OPEN,
    H1_STAYS_OPEN_FOR_HTTP_1_0,
    H1_CLOSES
};

enum h1_framing h1_request_framing(const struct http_request *request);
enum h1_framing h1_response_framing(const struct http_response *response, bool to_http_1_0);

void h1_write_request(struct writer *out, const struct http_request *request);
void h1_write_response(struct writer *out, const struct http_response *response, enum h1_framing framing,
                       enum h1_persistence persistence);
void h1_write_body(struct writer *out, enum h1_framing framing, struct bytes payload, bool is_last);
