#include "http/h2/head.h"

#include "http/h1/parser.h"

#include <nghttp2/nghttp2.h>

static enum http_failure append(struct buffer *buffer, const struct bytes *parts, size_t count)
{
    struct writer writer = buffer_writer(buffer);
    if (!writer.data)
        return FAILURE_EDGE_BUSY;
    for (size_t i = 0; i < count; i++)
        write_bytes(&writer, parts[i]);
    return buffer_append(buffer, &writer) ? FAILURE_NONE : FAILURE_HEAD_TOO_LARGE;
}

static enum http_failure add_line(struct h2_head *head, struct bytes name, struct bytes value)
{
    const struct bytes parts[] = {name, BYTES(": "), value, BYTES("\r\n")};
    return append(&head->lines, parts, COUNT_OF(parts));
}

/* Browsers send each cookie as a field of its own, and an origin expects one line (RFC 9113, 8.2.3). */
static enum http_failure add_cookie(struct h2_head *head, struct bytes value)
{
    const struct bytes parts[] = {buffer_is_empty(&head->cookies) ? BYTES("") : BYTES("; "), value};
    return value.length ? append(&head->cookies, parts, COUNT_OF(parts)) : FAILURE_NONE;
}

static enum http_failure keep(struct bytes *member, struct bytes value, struct arena *arena)
{
    *member = arena_copy(arena, value);
    return member->data ? FAILURE_NONE : FAILURE_EDGE_BUSY;
}

static enum http_failure add_host(struct h2_head *head, struct bytes value, struct arena *arena)
{
    if (!head->authority.data)
        return keep(&head->authority, value, arena);
    return bytes_equal_ignoring_case(head->authority, value) ? FAILURE_NONE : FAILURE_BAD_HOST;
}

static enum http_failure add_pseudo_field(struct h2_head *head, struct bytes name, struct bytes value,
                                          struct arena *arena)
{
    if (memchr(value.data, ' ', value.length))
        return FAILURE_MALFORMED;
    if (bytes_equal(name, BYTES(":method")))
        return keep(&head->method, value, arena);
    if (bytes_equal(name, BYTES(":path")))
        return keep(&head->path, value, arena);
    if (bytes_equal(name, BYTES(":authority")))
        return add_host(head, value, arena);
    bool is_https = bytes_equal(name, BYTES(":scheme")) && bytes_equal_ignoring_case(value, BYTES("https"));
    return is_https ? FAILURE_NONE : FAILURE_MALFORMED;
}

static enum http_failure add(struct h2_head *head, struct bytes name, struct bytes value, struct arena *arena)
{
    /* Whatever the library's version lets through, no field may end its line and begin another. */
    if (!nghttp2_check_header_name(name.data, name.length) || memchr(value.data, '\n', value.length))
        return FAILURE_MALFORMED;
    if (name.data[0] == ':')
        return add_pseudo_field(head, name, value, arena);
    if (bytes_equal(name, BYTES("host")))
        return add_host(head, http_trim(value), arena);
    if (bytes_equal(name, BYTES("cookie")))
        return add_cookie(head, http_trim(value));
    head->has_length |= bytes_equal(name, BYTES("content-length"));
    return add_line(head, name, value);
}

void h2_head_add(struct h2_head *head, struct bytes name, struct bytes value, struct arena *arena)
{
    /* Even an error page depends on the method. */
    if (head->failure && !bytes_equal(name, BYTES(":method")))
        return;
    enum http_failure failure = add(head, name, value, arena);
    if (failure)
        head->failure = failure;
}

static enum http_failure write_text_of(struct h2_head *head, bool is_whole, struct buffer *text)
{
    enum http_failure failure = FAILURE_NONE;
    if (!buffer_is_empty(&head->cookies))
        failure = add_line(head, BYTES("cookie"), buffer_bytes(&head->cookies));
    if (!failure && !is_whole && !head->has_length)
        failure = add_line(head, BYTES("transfer-encoding"), BYTES("chunked"));
    const struct bytes parts[] = {
        head->method,
        BYTES(" "),
        head->path,
        BYTES(" HTTP/1.1\r\nhost: "),
        head->authority,
        BYTES("\r\n"),
        buffer_bytes(&head->lines),
        BYTES("\r\n"),
    };
    return failure ? failure : append(text, parts, COUNT_OF(parts));
}

enum http_failure h2_head_read(struct h2_head *head, bool is_whole, struct arena *arena, struct http_request *request)
{
    request->method = head->method;
    if (head->failure)
        return head->failure;
    if (bytes_equal(head->method, BYTES("CONNECT")))
        return FAILURE_METHOD;
    /* A whole URL would override the authority. */
    if (!bytes_start_with(head->path, BYTES("/")) && !bytes_equal(head->path, BYTES("*")))
        return FAILURE_MALFORMED;

    struct buffer text = {0};
    enum http_failure failure = write_text_of(head, is_whole, &text);
    if (!failure) {
        struct h1_parser parser = {0};
        struct bytes input = buffer_bytes(&text);
        if (h1_read_request(&parser, &input, arena, request) != H1_DONE || input.length)
            failure = parser.failure ? parser.failure : FAILURE_MALFORMED;
    }
    request->version = BYTES("HTTP/2");
    buffer_clear(&text);
    return failure;
}

void h2_head_clear(struct h2_head *head)
{
    buffer_clear(&head->lines);
    buffer_clear(&head->cookies);
    *head = (struct h2_head){0};
}
