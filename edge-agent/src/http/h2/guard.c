#include "http/h2/guard.h"

#include <nghttp2/nghttp2.h>

enum {
    STREAM_ID_MASK = 0x7fffffff,
    PRIORITY_SIZE = 5,
    MAX_CONTINUATIONS = 8,
    RESETS_BEFORE_RETIRING = 500,
    /* A window update for the stream and one for the connection, a ping to time them, and a change of priority. */
    CHATTER_PER_RESPONSE_FRAME = 4,
};

struct rate {
    uint64_t burst;
    uint64_t interval_ms;
};

static const struct rate reset_rate = {.burst = 5000, .interval_ms = 40};

/* Chatter is any frame that neither begins a request nor carries its body. */
static const struct rate chatter_rate = {.burst = 1000, .interval_ms = 10};

static const struct h2_offence none;

static bool spend(uint64_t *paid_off_at, struct rate rate, uint64_t now)
{
    *paid_off_at = (*paid_off_at > now ? *paid_off_at : now) + rate.interval_ms;
    return *paid_off_at - now <= rate.burst * rate.interval_ms;
}

struct h2_offence h2_guard_count_reset(struct h2_guard *guard)
{
    if (spend(&guard->resets_paid_off_at, reset_rate, guard->now))
        return none;
    return (struct h2_offence){NGHTTP2_ENHANCE_YOUR_CALM, "too many streams were reset or refused"};
}

bool h2_guard_saw_many_resets(const struct h2_guard *guard)
{
    return guard->resets_paid_off_at > guard->now + RESETS_BEFORE_RETIRING * reset_rate.interval_ms;
}

static struct h2_offence count_chatter(struct h2_guard *guard)
{
    if (guard->earned_chatter)
        guard->earned_chatter--;
    else if (!spend(&guard->chatter_paid_off_at, chatter_rate, guard->now))
        return (struct h2_offence){NGHTTP2_ENHANCE_YOUR_CALM, "too many frames without a request or a body"};
    return none;
}

void h2_guard_count_response_frame(struct h2_guard *guard)
{
    guard->earned_chatter += CHATTER_PER_RESPONSE_FRAME;
}

bool h2_guard_saw_end_of(const struct h2_guard *guard, uint32_t stream_id)
{
    for (size_t i = 0; i < COUNT_OF(guard->finished_ids); i++)
        if (stream_id && guard->finished_ids[i] == stream_id)
            return true;
    return false;
}

static struct h2_offence inspect_headers(struct h2_guard *guard, uint32_t id)
{
    guard->continuations = 0;
    if (id > guard->highest_id) {
        if (id > guard->highest_id + 2) {
            guard->first_skipped_id = guard->highest_id + 1;
            guard->last_skipped_id = id - 1;
        }
        guard->highest_id = id;
        return none;
    }
    if (id >= guard->first_skipped_id && id <= guard->last_skipped_id)
        return (struct h2_offence){NGHTTP2_PROTOCOL_ERROR, "stream ids must increase"};
    if (h2_guard_saw_end_of(guard, id))
        return (struct h2_offence){NGHTTP2_STREAM_CLOSED, "HEADERS after the end of their stream"};
    return count_chatter(guard);
}

static struct h2_offence inspect_data(struct h2_guard *guard, const struct h2_frame *frame)
{
    size_t padding = frame->flags & NGHTTP2_FLAG_PADDED && frame->length ? 1U + frame->payload[0] : 0;
    return frame->length > padding ? none : count_chatter(guard);
}

/* nghttp2 does not even read these, since the edge has told it to keep no tree of priorities. */
static struct h2_offence inspect_priority(struct h2_guard *guard, const struct h2_frame *frame)
{
    if (frame->length != PRIORITY_SIZE)
        return (struct h2_offence){NGHTTP2_FRAME_SIZE_ERROR, "PRIORITY must have five bytes"};
    if (!frame->stream_id || frame->stream_id == (load_u32(frame->payload) & STREAM_ID_MASK))
        return (struct h2_offence){NGHTTP2_PROTOCOL_ERROR, "PRIORITY must name two different streams"};
    return count_chatter(guard);
}

static struct h2_offence inspect_by_type(struct h2_guard *guard, const struct h2_frame *frame)
{
    switch (frame->type) {
    case NGHTTP2_HEADERS:
        return inspect_headers(guard, frame->stream_id);
    case NGHTTP2_CONTINUATION:
        if (++guard->continuations > MAX_CONTINUATIONS)
            return (struct h2_offence){NGHTTP2_ENHANCE_YOUR_CALM, "too many CONTINUATION frames"};
        return none;
    case NGHTTP2_DATA:
        return inspect_data(guard, frame);
    case NGHTTP2_PRIORITY:
        return inspect_priority(guard, frame);
    case NGHTTP2_RST_STREAM:
        return h2_guard_count_reset(guard);
    default:
        return count_chatter(guard);
    }
}

struct h2_offence h2_guard_inspect(struct h2_guard *guard, const struct h2_frame *frame)
{
    if (frame->length > H2_MAX_PAYLOAD)
        return (struct h2_offence){NGHTTP2_FRAME_SIZE_ERROR, "a frame is longer than 16384 bytes"};
    struct h2_offence offence = inspect_by_type(guard, frame);
    bool is_headers = frame->type == NGHTTP2_HEADERS;
    if (is_headers || frame->type == NGHTTP2_CONTINUATION)
        guard->is_in_head = !(frame->flags & NGHTTP2_FLAG_END_HEADERS);
    if (frame->type == NGHTTP2_RST_STREAM ||
        ((is_headers || frame->type == NGHTTP2_DATA) && frame->flags & NGHTTP2_FLAG_END_STREAM))
        guard->finished_ids[guard->finished_count++ % COUNT_OF(guard->finished_ids)] = frame->stream_id;
    return offence;
}

bool h2_peek_frame(struct bytes input, struct h2_frame *frame)
{
    if (input.length < H2_FRAME_HEADER_SIZE)
        return false;
    *frame = (struct h2_frame){
        .length = load_u32(input.data) >> 8,
        .type = input.data[3],
        .flags = input.data[4],
        .stream_id = load_u32(input.data + 5) & STREAM_ID_MASK,
        .payload = input.data + H2_FRAME_HEADER_SIZE,
    };
    return true;
}
