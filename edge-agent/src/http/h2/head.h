/*
 * Makes a request from the fields of a HEADERS frame. They are written out as an HTTP/1.1 head and read back by that
 * parser, so a request meets the same checks whichever protocol brought it.
 */
#pragma once

#include "base/arena.h"
#include "http/buffer.h"
#include "http/failure.h"

/* All zero is an empty one. */
struct h2_head {
    struct bytes method; /* These are in the arena, and their `data` is NULL until they come. */
    struct bytes path;
    struct bytes authority;
    struct buffer lines;
    struct buffer cookies;
    bool has_length;
    enum http_failure failure;
};

/* nghttp2 has checked the order of fields, and that none is repeated that must not be. */
void h2_head_add(struct h2_head *head, struct bytes name, struct bytes value, struct arena *arena);

/* `is_whole` says that no DATA can follow. The request refers to `arena` alone. */
enum http_failure h2_head_read(struct h2_head *head, bool is_whole, struct arena *arena, struct http_request *request);

void h2_head_clear(struct h2_head *head);
