/*
 * Sees each of a visitor's frames before nghttp2 does. What that library bounds, and what it lets pass, differs from
 * one version to the next. These rules do not.
 */
#pragma once

#include "base/bytes.h"

enum {
    H2_FRAME_HEADER_SIZE = 9,
    H2_MAX_PAYLOAD = 16384,
};

struct h2_frame {
    size_t length;
    uint8_t type;
    uint8_t flags;
    uint32_t stream_id;
    const uint8_t *payload;
};

/* Why a connection must end. No `reason` means that it need not. */
struct h2_offence {
    uint32_t code;
    const char *reason;
};

/* Zero it, and keep `now` up to date. */
struct h2_guard {
    uint64_t now; /* In milliseconds. */
    bool is_in_head;

    unsigned continuations;
    uint64_t resets_paid_off_at;
    uint64_t chatter_paid_off_at;
    uint64_t earned_chatter;
    uint32_t highest_id;
    uint32_t first_skipped_id;
    uint32_t last_skipped_id;
    uint32_t finished_ids[8]; /* The latest on which the visitor has said that it will send no more. */
    unsigned finished_count;
};

/* Fails until `input` holds a frame's header. The payload may not be there yet. */
bool h2_peek_frame(struct bytes input, struct h2_frame *frame);

/* The frame must be whole, unless it is too long. */
struct h2_offence h2_guard_inspect(struct h2_guard *guard, const struct h2_frame *frame);

bool h2_guard_saw_end_of(const struct h2_guard *guard, uint32_t stream_id);

/* For a stream that the visitor has made the edge give up. That is as cheap for the visitor as resetting it. */
struct h2_offence h2_guard_count_reset(struct h2_guard *guard);

/*
 * Too many to take further requests, though no offence yet. As Chromium cancels a long queue of requests, each reset
 * lets the next one start, only to be reset too. It repeats what a GOAWAY cut off only if that names no error.
 */
bool h2_guard_saw_many_resets(const struct h2_guard *guard);

/* Each frame of a response may be acknowledged, so a visitor is never limited for keeping up. */
void h2_guard_count_response_frame(struct h2_guard *guard);
