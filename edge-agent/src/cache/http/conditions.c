#include "cache/http/conditions.h"

#include "apps/validators.h"
#include "base/writer.h"
#include "cache/http/date.h"
#include "http/twins.h"

#define IF_NONE_MATCH BYTES("If-None-Match")
#define IF_MODIFIED_SINCE BYTES("If-Modified-Since")
#define IF_RANGE BYTES("If-Range")
#define RANGE BYTES("Range")
#define CONTENT_RANGE BYTES("Content-Range")
#define LAST_MODIFIED BYTES("Last-Modified")
#define ETAG BYTES("ETag")

enum {
    MAX_CONTENT_RANGE = sizeof "bytes -/" + 3 * 20
};

bool conditions_are_present(const struct http_fields *request)
{
    return http_fields_named(request, IF_NONE_MATCH) || http_fields_named(request, IF_MODIFIED_SINCE) ||
           http_fields_named(request, RANGE);
}

void conditions_remove(struct http_fields *request)
{
    const struct bytes names[] = {IF_NONE_MATCH, IF_MODIFIED_SINCE, IF_RANGE, RANGE};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        fields_remove_twins(request, names[i]);
}

static bool holds_etag(const struct http_fields *request, const struct http_fields *response)
{
    const struct http_field *etag = http_fields_named(response, ETAG);
    size_t at = 0;
    for (struct bytes list; http_fields_next_named(request, IF_NONE_MATCH, &at, &list);) {
        if (bytes_equal(list, BYTES("*")))
            return true;
        /* Some origins leave out the quotes, and browsers send such a tag back as it came. */
        if (etag && list.length && (bytes_equal(list, etag->value) || validators_list_holds(list, etag->value)))
            return true;
    }
    return false;
}

static bool is_unmodified(const struct http_fields *request, const struct http_fields *response)
{
    if (http_fields_named(request, IF_NONE_MATCH))
        return holds_etag(request, response);
    int64_t since, modified;
    return http_date_of_field(request, IF_MODIFIED_SINCE, &since) &&
           (http_date_of_field(response, LAST_MODIFIED, &modified) ||
            http_date_of_field(response, BYTES("Date"), &modified)) &&
           modified <= since;
}

static bool has_strong_date(const struct http_fields *response)
{
    int64_t modified, date;
    return http_date_of_field(response, LAST_MODIFIED, &modified) &&
           http_date_of_field(response, BYTES("Date"), &date) && modified < date;
}

struct bytes strong_validator_of(const struct http_fields *response)
{
    const struct http_field *etag = http_fields_named(response, ETAG);
    if (etag)
        return bytes_start_with(etag->value, BYTES("\"")) ? etag->value : BYTES("");
    return has_strong_date(response) ? http_fields_named(response, LAST_MODIFIED)->value : BYTES("");
}

static bool has_same_body(const struct http_fields *request, const struct http_fields *response)
{
    const struct http_field *held = http_fields_named(request, IF_RANGE);
    if (!held)
        return true;
    if (bytes_start_with(held->value, BYTES("\"")))
        return bytes_equal(held->value, strong_validator_of(response));
    return has_strong_date(response) && bytes_equal(held->value, http_fields_named(response, LAST_MODIFIED)->value);
}

/* Any number of digits: a position beyond every body is still a position. */
static bool read_position(struct bytes text, uint64_t *position)
{
    for (size_t i = 0; i < text.length; i++)
        if ((uint8_t)(text.data[i] - '0') > 9)
            return false;
    if (!bytes_to_number(text, INT64_MAX, position))
        *position = INT64_MAX;
    return text.length > 0;
}

/* Fails if the range is to be ignored. An empty span cannot be satisfied. */
static bool read_range(const struct http_fields *request, uint64_t length, struct body_span *span)
{
    size_t at = 0;
    struct bytes text, another;
    if (!http_fields_next_named(request, RANGE, &at, &text) || http_fields_next_named(request, RANGE, &at, &another) ||
        !bytes_take_prefix_ignoring_case(&text, BYTES("bytes=")) || !memchr(text.data, '-', text.length))
        return false;
    text = http_trim(text);
    struct bytes before = bytes_take_until(&text, '-');
    uint64_t first, last = INT64_MAX;
    if (text.length && !read_position(text, &last))
        return false;
    if (!before.length && text.length)
        *span = (struct body_span){last < length ? length - last : 0, length};
    else if (read_position(before, &first) && first <= last)
        *span = (struct body_span){first < length ? first : length, last < length ? last + 1 : length};
    else
        return false;
    return true;
}

static void drop_content(struct http_response *response, unsigned status, struct bytes reason)
{
    response->status = status;
    response->reason = reason;
    response->body = (struct http_body){.has_length = status != 304};
    http_fields_remove(&response->fields, FIELD_CONTENT_TYPE);
    http_fields_remove_named(&response->fields, BYTES("Content-Encoding"));
}

static bool answer_range(struct body_span span, struct arena *arena, struct http_response *response)
{
    struct writer text = writer_on(arena_allocate(arena, MAX_CONTENT_RANGE), MAX_CONTENT_RANGE);
    if (!text.data)
        return false;
    uint64_t length = response->body.length;
    write_text(&text, "bytes ");
    if (span.start == span.end) {
        write_u8(&text, '*');
        drop_content(response, 416, BYTES("Range Not Satisfiable"));
        /* The file's lifetime would have a cache further on keep this answer in its place. */
        http_fields_replace(&response->fields, BYTES("Cache-Control"), BYTES("no-store"));
    } else {
        write_decimal(&text, span.start);
        write_u8(&text, '-');
        write_decimal(&text, span.end - 1);
        response->status = 206;
        response->reason = BYTES("Partial Content");
        response->body.length = span.end - span.start;
    }
    write_u8(&text, '/');
    write_decimal(&text, length);
    http_fields_replace(&response->fields, CONTENT_RANGE, writer_bytes(&text));
    http_fields_remove_named(&response->fields, BYTES("Content-Digest"));
    http_fields_remove_named(&response->fields, BYTES("Content-MD5"));
    return true;
}

bool conditions_answer(const struct http_request *request, struct arena *arena, struct http_response *response,
                       struct body_span *span)
{
    struct http_body *body = &response->body;
    *span = (struct body_span){0};
    if (response->status / 100 == 2 && is_unmodified(&request->fields, &response->fields)) {
        drop_content(response, 304, BYTES("Not Modified"));
        return true;
    }
    body->follows &= !http_request_is_head(request);
    if (!body->follows)
        return true;
    span->end = body->has_length ? body->length : UINT64_MAX;
    struct body_span part;
    if (response->status != 200 || !body->has_length || !read_range(&request->fields, body->length, &part) ||
        !has_same_body(&request->fields, &response->fields))
        return true;
    *span = part.start < part.end ? part : (struct body_span){0};
    return answer_range(part, arena, response);
}

bool content_range_read_tail(const struct http_fields *response, uint64_t *start, uint64_t *length)
{
    struct bytes text = http_fields_value_named(response, CONTENT_RANGE);
    uint64_t last;
    return bytes_take_prefix_ignoring_case(&text, BYTES("bytes ")) &&
           bytes_to_number(bytes_take_until(&text, '-'), INT64_MAX, start) &&
           bytes_to_number(bytes_take_until(&text, '/'), INT64_MAX, &last) &&
           bytes_to_number(text, INT64_MAX, length) && *start <= last && last + 1 == *length;
}
