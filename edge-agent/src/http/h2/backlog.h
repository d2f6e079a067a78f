/* The part of a request's body that has come and cannot be passed on yet. Flow control bounds it. All zero is empty. */
#pragma once

#include "base/bytes.h"

struct h2_backlog {
    struct h2_piece *first;
    struct h2_piece *last;
};

/* Fails for lack of memory. */
bool h2_backlog_append(struct h2_backlog *backlog, struct bytes data);

/* Some of the oldest bytes, or none if it is empty. */
struct bytes h2_backlog_peek(const struct h2_backlog *backlog);

/* At most as many as were peeked at. */
void h2_backlog_take(struct h2_backlog *backlog, size_t count);

void h2_backlog_clear(struct h2_backlog *backlog);
