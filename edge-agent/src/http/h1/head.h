/* What reading a request's head and a response's have in common. */
#pragma once

#include "http/h1/parser.h"

struct h1_head {
    struct bytes start_line; /* Without its CRLF. */
    struct bytes target;
    struct bytes reason;
    struct http_fields fields;
};

/* As h1_read_request. Failures are named as for a request. */
enum h1_status h1_read_head(struct h1_parser *parser, enum llhttp_type type, struct bytes *input, struct arena *arena,
                            struct h1_head *head);

/* Reads Content-Length and Transfer-Encoding. With neither, `body` has no length and the framing is `otherwise`. */
bool h1_choose_framing(struct h1_parser *parser, const struct http_fields *fields, enum h1_framing otherwise,
                       struct http_body *body);

/* Removes the fields that concern one hop, and those that Connection names. Fails if it names absurdly many. */
bool h1_remove_hop_fields(struct http_fields *fields);

enum h1_status h1_fail(struct h1_parser *parser, enum http_failure failure);
