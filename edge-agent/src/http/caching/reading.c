#include "http/caching/reading.h"

#include "cache/http/heads.h"

#include <zlib.h>

enum {
    FAR_AHEAD = 1 << 20,
    SKIPPED_PER_TURN = 256 * 1024,
    /* A smaller body is read at once or not at all, so a hit need not pay for its checksum. */
    LEAST_CHECKED_BODY = 32 * 1024,
};

/* Lives in the exchange's arena. */
struct resumption {
    struct fetch fetch;
    struct http_request request;
    struct http_response response;
    uint64_t position;
    uint32_t checksum; /* Of what was skipped. */
};

static size_t least(uint64_t count, size_t room)
{
    return count < room ? (size_t)count : room;
}

bool reading_begin(struct reading *reading, struct exchange *exchange, const struct cache_object *object,
                   struct fill *fill)
{
    struct http_response *response = &exchange->response;
    *reading = (struct reading){
        .exchange = exchange,
        .object = *object,
        .fill = fill,
        .waiter.wake = exchange->fetch.wake,
        .status = response->status,
        .whole = response->body,
        .validator = strong_validator_of(&response->fields),
        .etag = http_fields_value_named(&response->fields, BYTES("ETag")),
        .coding = http_fields_value_named(&response->fields, BYTES("Content-Encoding")),
    };
    if (!conditions_answer(&exchange->request, &exchange->arena, response, &reading->span))
        return false;
    reading->keeps_checksum = !reading->validator.length && !reading->span.start &&
                              reading->span.end > LEAST_CHECKED_BODY && !(fill && fill->state == FILL_PASSING);
    return true;
}

bool reading_is_far_ahead(struct reading *reading)
{
    if (reading->span.start <= FAR_AHEAD)
        return false;
    uint64_t near = reading->span.start - FAR_AHEAD;
    if (reading->fill)
        return reading->fill->store.written < near;
    uint8_t byte;
    size_t count;
    enum cache_status status =
        cache_read(reading->exchange->proxy->cache, &reading->object, near, &byte, 1, &count, &reading->waiter);
    cache_stop_waiting(&reading->waiter);
    return status != CACHE_OK;
}

void reading_stop(struct reading *reading)
{
    cache_stop_waiting(&reading->waiter);
    buffer_clear(&reading->given);
    if (reading->resumption)
        fetch_stop(&reading->resumption->fetch);
    reading->resumption = NULL;
    reading->fill = NULL;
}

static enum http_event fail(struct reading *reading, enum http_failure failure)
{
    reading->exchange->fetch.failure = failure;
    return HTTP_EVENT_BROKEN;
}

static enum http_event give(struct reading *reading, struct bytes data)
{
    reading->span.start += data.length;
    if (reading->keeps_checksum)
        reading->checksum = (uint32_t)crc32_z(reading->checksum, data.data, data.length);
    return HTTP_EVENT_DATA;
}

/* An end is the body's only if it leaves nothing owed. */
static enum http_event end(struct reading *reading, uint64_t position)
{
    bool is_whole = reading->span.end == UINT64_MAX && position == reading->span.start;
    return is_whole ? HTTP_EVENT_END : fail(reading, FAILURE_ORIGIN_HUNG_UP);
}

/* A piece is skipped whole or given whole. */
static size_t room_at(const struct reading *reading, uint64_t position, size_t room)
{
    if (room && position < reading->span.start)
        return least(reading->span.start - position, BUFFER_SIZE);
    return least(reading->span.end - reading->span.start, room);
}

static enum http_event yield(struct reading *reading)
{
    timer_start(reading->exchange->proxy->loop, reading->waiter.wake, 0);
    return HTTP_EVENT_NONE;
}

static enum http_event next_from_fill(struct reading *reading, size_t room, struct bytes *data)
{
    struct fill *fill = reading->fill;
    reading->keeps_checksum = false;
    for (size_t skipped = 0; skipped < SKIPPED_PER_TURN; skipped += data->length) {
        uint64_t position = fill->store.written + reading->passed;
        enum http_event event = fill_pull(fill, room_at(reading, position, room), data);
        if (event == HTTP_EVENT_BROKEN)
            return fail(reading, fill->fetch.failure);
        if (event != HTTP_EVENT_DATA)
            return event == HTTP_EVENT_END ? end(reading, position) : event;
        reading->passed += data->length;
        if (position == reading->span.start)
            return give(reading, *data);
    }
    return yield(reading);
}

static bool ask_again(struct reading *reading)
{
    enum {
        RANGE_SIZE = sizeof "bytes=-" + 20
    };
    struct exchange *exchange = reading->exchange;
    struct arena *arena = &exchange->arena;
    struct resumption *resumption = arena_allocate(arena, sizeof *resumption);
    struct writer range = writer_on(arena_allocate(arena, RANGE_SIZE), RANGE_SIZE);
    if (!resumption || !range.data)
        return false;
    *resumption = (struct resumption){
        .fetch.proxy = exchange->proxy,
        .fetch.wake = reading->waiter.wake,
        .fetch.arena = arena,
        .fetch.route = &exchange->route,
        .fetch.request = &resumption->request,
        .fetch.response = &resumption->response,
    };
    if (!heads_make_shared_request(&resumption->request, &exchange->request, arena))
        return false;
    if (reading->validator.length && reading->span.start && reading->status == 200) {
        write_text(&range, "bytes=");
        write_decimal(&range, reading->span.start);
        write_u8(&range, '-');
        http_fields_add(&resumption->request.fields, FIELD_OTHER, BYTES("Range"), writer_bytes(&range));
        http_fields_add(&resumption->request.fields, FIELD_OTHER, BYTES("If-Range"), reading->validator);
    }
    reading->resumption = resumption;
    fetch_start(&resumption->fetch);
    return true;
}

static bool is_same_body(const struct reading *reading, struct resumption *resumption)
{
    const struct http_response *response = &resumption->response;
    struct http_body whole = response->body;
    if (response->status == 206 && reading->validator.length) {
        whole.has_length = content_range_read_tail(&response->fields, &resumption->position, &whole.length);
        if (!whole.has_length || resumption->position != reading->span.start)
            return false;
    } else if (response->status != reading->status) {
        return false;
    }
    return (!whole.has_length || !reading->whole.has_length || whole.length == reading->whole.length) &&
           (!reading->validator.length || bytes_equal(strong_validator_of(&response->fields), reading->validator)) &&
           bytes_equal(http_fields_value_named(&response->fields, BYTES("ETag")), reading->etag) &&
           bytes_equal(http_fields_value_named(&response->fields, BYTES("Content-Encoding")), reading->coding);
}

static enum http_event next_from_resumption(struct reading *reading, size_t room, struct bytes *data)
{
    struct resumption *resumption = reading->resumption;
    for (size_t skipped = 0; skipped < SKIPPED_PER_TURN;) {
        uint64_t position = resumption->position;
        enum http_event event = fetch_drive(&resumption->fetch, room_at(reading, position, room), data);
        if (event == HTTP_EVENT_BROKEN)
            return fail(reading, resumption->fetch.failure);
        if (event == HTTP_EVENT_NONE || event == HTTP_EVENT_END)
            return event == HTTP_EVENT_END ? end(reading, position) : event;
        if (event == HTTP_EVENT_HEAD && !is_same_body(reading, resumption))
            return fail(reading, FAILURE_ORIGIN_HUNG_UP);
        if (event != HTTP_EVENT_DATA)
            continue;
        resumption->position += data->length;
        if (position == reading->span.start)
            return give(reading, *data);
        skipped += data->length;
        if (!reading->keeps_checksum)
            continue;
        resumption->checksum = (uint32_t)crc32_z(resumption->checksum, data->data, data->length);
        if (resumption->position == reading->span.start && resumption->checksum != reading->checksum)
            return fail(reading, FAILURE_ORIGIN_HUNG_UP);
    }
    return yield(reading);
}

/* Two bodies must never be joined into one, so without a way to compare them the response is cut. */
static enum http_event resume(struct reading *reading, size_t room, struct bytes *data)
{
    if (reading->fill && reading->fill->state == FILL_FAILED)
        return fail(reading, reading->fill->fetch.failure);
    if (reading->span.start && !reading->validator.length && !reading->keeps_checksum)
        return fail(reading, FAILURE_EDGE_BUSY);
    return ask_again(reading) ? next_from_resumption(reading, room, data) : fail(reading, FAILURE_EDGE_BUSY);
}

static enum http_event next_from_storage(struct reading *reading, size_t room, struct bytes *data)
{
    struct writer out = buffer_writer(&reading->given);
    if (!out.data)
        return fail(reading, FAILURE_EDGE_BUSY);
    size_t count = 0;
    enum cache_status status =
        cache_read(reading->exchange->proxy->cache, &reading->object, reading->span.start, out.data,
                   room_at(reading, reading->span.start, least(room, out.capacity)), &count, &reading->waiter);
    if (status == CACHE_OK) {
        *data = bytes_of(out.data, count);
        return give(reading, *data);
    }
    buffer_clear(&reading->given);
    if (status == CACHE_GONE)
        return resume(reading, room, data);
    return status == CACHE_END ? end(reading, reading->span.start) : HTTP_EVENT_NONE;
}

enum http_event reading_next(struct reading *reading, size_t room, struct bytes *data)
{
    struct fill *fill = reading->fill;
    bool is_passing = fill && fill->state == FILL_PASSING && reading->span.start >= fill->store.written;
    buffer_clear(&reading->given);
    if (reading->span.start == reading->span.end) {
        /* If the origin's response is over too, this frees its connection for others. */
        if (reading->resumption)
            fetch_next(&reading->resumption->fetch, 0, data);
        else if (is_passing)
            fill_pull(fill, 0, data);
        *data = BYTES("");
        return HTTP_EVENT_END;
    }
    struct bytes piece = BYTES("");
    enum http_event event = HTTP_EVENT_NONE;
    if (reading->resumption)
        event = next_from_resumption(reading, room, &piece);
    else if (is_passing)
        event = next_from_fill(reading, room, &piece);
    else if (room)
        event = next_from_storage(reading, room, &piece);
    *data = event == HTTP_EVENT_DATA ? piece : BYTES("");
    return event;
}
