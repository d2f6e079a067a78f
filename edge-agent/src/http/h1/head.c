#include "http/h1/head.h"

#include "base/writer.h"

enum {
    MAX_CONNECTION_OPTIONS = 32
};

enum h1_status h1_fail(struct h1_parser *parser, enum http_failure failure)
{
    parser->failure = failure;
    return H1_FAILED;
}

/* Goes on to the empty line, leaving `scanned` behind it. Refuses bare LF and folding, which llhttp 8 lets pass. */
static enum h1_status find_end(struct h1_parser *parser, struct bytes input)
{
    if (!input.length)
        return H1_MORE;
    /* Such as a TLS handshake, which would otherwise be waited for. */
    if (input.data[0] < 'A' || input.data[0] > 'Z')
        return h1_fail(parser, FAILURE_MALFORMED);

    size_t end = input.length < HTTP_MAX_HEAD ? input.length : HTTP_MAX_HEAD;
    while (parser->scanned < end) {
        size_t at = parser->scanned;
        if (at && input.data[at - 1] == '\n' && (input.data[at] == ' ' || input.data[at] == '\t'))
            return h1_fail(parser, FAILURE_MALFORMED);
        const uint8_t *newline = memchr(input.data + at, '\n', end - at);
        parser->scanned = newline ? (size_t)(newline - input.data) + 1 : end;
        if (!newline)
            break;
        if (newline[-1] != '\r')
            return h1_fail(parser, FAILURE_MALFORMED);
        if (newline[-2] == '\n')
            return H1_DONE;
        if (++parser->lines > 1 + HTTP_MAX_FIELDS)
            return h1_fail(parser, FAILURE_HEAD_TOO_LARGE);
    }
    return end == HTTP_MAX_HEAD ? h1_fail(parser, FAILURE_HEAD_TOO_LARGE) : H1_MORE;
}

static struct bytes first_line(struct bytes head)
{
    const uint8_t *newline = memchr(head.data, '\n', head.length);
    return bytes_of(head.data, (size_t)(newline - head.data) - 1);
}

/* Tools such as curl send UTF-8 in a target as it is. llhttp, and some origins, take it only percent-encoded. */
static enum http_failure copy_head(struct bytes head, enum llhttp_type type, struct arena *arena, struct bytes *copy)
{
    struct bytes line = type == HTTP_REQUEST ? first_line(head) : BYTES("");
    size_t size = head.length;
    for (size_t i = 0; i < line.length; i++)
        size += line.data[i] >= 0x80 ? 2 : 0;
    if (size > HTTP_MAX_HEAD)
        return FAILURE_HEAD_TOO_LARGE;
    struct writer writer = writer_on(arena_allocate(arena, size), size);
    if (!writer.data)
        return FAILURE_EDGE_BUSY;

    size_t done = 0;
    for (; writer.length + head.length - done < size; done++) {
        uint8_t byte = line.data[done];
        if (byte < 0x80)
            write_u8(&writer, byte);
        else
            write_percent_escape(&writer, byte);
    }
    write_bytes(&writer, bytes_after(head, done));
    *copy = writer_bytes(&writer);
    return FAILURE_NONE;
}

/* llhttp gets a head in one piece, so each of these is called once for each thing. */
static int on_target(llhttp_t *llhttp, const char *at, size_t length)
{
    ((struct h1_head *)llhttp->data)->target = bytes_of(at, length);
    return HPE_OK;
}

static int on_reason(llhttp_t *llhttp, const char *at, size_t length)
{
    ((struct h1_head *)llhttp->data)->reason = bytes_of(at, length);
    return HPE_OK;
}

static int on_field_name(llhttp_t *llhttp, const char *at, size_t length)
{
    struct bytes name = bytes_of(at, length);
    if (!length)
        return HPE_USER;
    http_fields_add(&((struct h1_head *)llhttp->data)->fields, http_field_kind(name), name, BYTES(""));
    return HPE_OK;
}

static int on_field_value(llhttp_t *llhttp, const char *at, size_t length)
{
    struct http_fields *fields = &((struct h1_head *)llhttp->data)->fields;
    fields->items[fields->count - 1].value = http_trim(bytes_of(at, length));
    return HPE_OK;
}

static int on_head_complete(llhttp_t *llhttp)
{
    (void)llhttp;
    return HPE_PAUSED;
}

static const llhttp_settings_t head_callbacks = {
    .on_url = on_target,
    .on_status = on_reason,
    .on_header_field = on_field_name,
    .on_header_value = on_field_value,
    .on_headers_complete = on_head_complete,
};

static enum http_failure parse(struct h1_parser *parser, enum llhttp_type type, struct bytes text, struct h1_head *head)
{
    llhttp_t *llhttp = &parser->llhttp;
    llhttp_init(llhttp, type, &head_callbacks);
    llhttp->data = head;
    llhttp_errno_t outcome = llhttp_execute(llhttp, (const char *)text.data, text.length);
    llhttp->data = NULL;
    if (outcome == HPE_UNEXPECTED_CONTENT_LENGTH || outcome == HPE_INVALID_CONTENT_LENGTH ||
        outcome == HPE_INVALID_TRANSFER_ENCODING)
        return FAILURE_BAD_FRAMING;
    if (outcome != HPE_PAUSED || llhttp_get_error_pos(llhttp) != (const char *)text.data + text.length)
        return FAILURE_MALFORMED;
    if (llhttp->http_major != 1)
        return FAILURE_VERSION;
    llhttp_resume(llhttp);

    head->start_line = first_line(text);
    parser->is_http_1_0 = llhttp->http_minor == 0;
    parser->keeps_alive =
        !http_fields_count_token(&head->fields, FIELD_CONNECTION, BYTES("close")) &&
        (!parser->is_http_1_0 || http_fields_count_token(&head->fields, FIELD_CONNECTION, BYTES("keep-alive")));
    return FAILURE_NONE;
}

enum h1_status h1_read_head(struct h1_parser *parser, enum llhttp_type type, struct bytes *input, struct arena *arena,
                            struct h1_head *head)
{
    enum h1_status status = find_end(parser, *input);
    if (status != H1_DONE)
        return status;
    struct bytes text = bytes_of(input->data, parser->scanned);
    *input = bytes_after(*input, text.length);
    size_t capacity = parser->lines + HTTP_SPARE_FIELDS;
    *parser = (struct h1_parser){0};

    *head = (struct h1_head){.fields.capacity = capacity};
    head->fields.items = arena_allocate(arena, capacity * sizeof *head->fields.items);
    enum http_failure failure = head->fields.items ? copy_head(text, type, arena, &text) : FAILURE_EDGE_BUSY;
    if (!failure)
        failure = parse(parser, type, text, head);
    return failure ? h1_fail(parser, failure) : H1_DONE;
}

bool h1_choose_framing(struct h1_parser *parser, const struct http_fields *fields, enum h1_framing otherwise,
                       struct http_body *body)
{
    *body = (struct http_body){0};
    if (http_fields_count(fields, FIELD_CONTENT_LENGTH) + http_fields_count(fields, FIELD_TRANSFER_ENCODING) > 1)
        return false;
    parser->framing = otherwise;
    if (fields->kinds & FIELD_TRANSFER_ENCODING) {
        /* llhttp goes on to decode the chunks, so it has to agree. */
        if (!bytes_equal_ignoring_case(http_fields_value(fields, FIELD_TRANSFER_ENCODING), BYTES("chunked")) ||
            !(parser->llhttp.flags & F_CHUNKED) || parser->is_http_1_0)
            return false;
        parser->framing = H1_CHUNKED;
    } else if (fields->kinds & FIELD_CONTENT_LENGTH) {
        if (!bytes_to_number(http_fields_value(fields, FIELD_CONTENT_LENGTH), INT64_MAX, &body->length))
            return false;
        body->has_length = true;
        parser->framing = H1_BY_LENGTH;
        parser->remaining = body->length;
    }
    body->follows = parser->framing != H1_BY_LENGTH || body->length;
    return true;
}

static void mark_as_hop_by_hop(struct http_fields *fields, struct bytes name)
{
    for (size_t i = 0; i < fields->count; i++) {
        struct http_field *field = &fields->items[i];
        /* Further Connection fields have yet to be read, and a loop must not be able to hide itself. */
        if (!(field->kind & (FIELD_CONNECTION | FIELD_CDN_LOOP)) && bytes_equal_ignoring_case(field->name, name))
            field->kind = FIELD_HOP_BY_HOP;
    }
}

bool h1_remove_hop_fields(struct http_fields *fields)
{
    size_t options = 0;
    for (size_t i = 0; i < fields->count; i++) {
        if (fields->items[i].kind != FIELD_CONNECTION)
            continue;
        for (struct bytes list = fields->items[i].value, name; http_take_token(&list, &name);) {
            if (++options > MAX_CONNECTION_OPTIONS)
                return false;
            mark_as_hop_by_hop(fields, name);
        }
    }
    http_fields_remove(fields, FIELD_HOP_BY_HOP | FIELD_CONNECTION | FIELD_CONTENT_LENGTH | FIELD_TRANSFER_ENCODING |
                                   FIELD_UPGRADE | FIELD_HOST | FIELD_EXPECT);
    return true;
}
