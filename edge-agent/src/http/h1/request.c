#include "base/writer.h"
#include "http/authority.h"
#include "http/h1/head.h"

/* llhttp also takes runs of spaces, and RTSP. */
static bool is_plain_request_line(const struct h1_head *head, struct bytes method)
{
    size_t version_at = method.length + 1 + head->target.length;
    return head->start_line.length == version_at + sizeof " HTTP/1.1" - 1 &&
           bytes_start_with(bytes_after(head->start_line, version_at), BYTES(" HTTP/1."));
}

/* The host in such a target overrides the Host field (RFC 9112, 3.2.2). */
static enum http_failure read_absolute_target(struct bytes target, struct arena *arena, struct http_request *request)
{
    if (!bytes_take_prefix_ignoring_case(&target, BYTES("http://")) &&
        !bytes_take_prefix_ignoring_case(&target, BYTES("https://")))
        return FAILURE_MALFORMED;
    struct bytes authority = bytes_of(target.data, 0);
    while (authority.length < target.length && !strchr("/?", target.data[authority.length]))
        authority.length++;

    struct bytes rest = bytes_after(target, authority.length);
    struct writer writer = writer_on(arena_allocate(arena, rest.length + 1), rest.length + 1);
    if (!writer.data)
        return FAILURE_EDGE_BUSY;
    if (!bytes_start_with(rest, BYTES("/")))
        write_u8(&writer, '/');
    write_bytes(&writer, rest);
    request->target = writer_bytes(&writer);
    return http_read_authority(authority, arena, request);
}

static enum http_failure read_target(const struct h1_parser *parser, const struct h1_head *head, struct arena *arena,
                                     struct http_request *request)
{
    size_t hosts = http_fields_count(&head->fields, FIELD_HOST);
    if (hosts > 1 || (!hosts && !parser->is_http_1_0))
        return FAILURE_BAD_HOST;
    if (memchr(head->target.data, '#', head->target.length))
        return FAILURE_MALFORMED;
    bool is_whole_server = bytes_equal(head->target, BYTES("*")) && bytes_equal(request->method, BYTES("OPTIONS"));
    if (!is_whole_server && !bytes_start_with(head->target, BYTES("/")))
        return read_absolute_target(head->target, arena, request);
    request->target = head->target;
    return http_read_authority(http_fields_value(&head->fields, FIELD_HOST), arena, request);
}

/* HTTP/1.0 has neither expectations nor upgrades. */
static enum http_failure read_wishes(const struct http_fields *fields, struct http_request *request)
{
    size_t expectations = http_fields_count(fields, FIELD_EXPECT);
    if (expectations != http_fields_count_token(fields, FIELD_EXPECT, BYTES("100-continue")))
        return FAILURE_EXPECTATION;
    request->expects_continue = expectations && request->body.follows;
    request->wants_websocket = http_fields_count_token(fields, FIELD_UPGRADE, BYTES("websocket")) &&
                               http_fields_count_token(fields, FIELD_CONNECTION, BYTES("upgrade")) &&
                               bytes_equal(request->method, BYTES("GET")) && !request->body.follows;
    return FAILURE_NONE;
}

static enum http_failure interpret(struct h1_parser *parser, struct h1_head *head, struct arena *arena,
                                   struct http_request *request)
{
    enum llhttp_method method = parser->llhttp.method;
    request->method = bytes_of_text(llhttp_method_name(method));
    request->version = parser->is_http_1_0 ? BYTES("HTTP/1.0") : BYTES("HTTP/1.1");
    if (!is_plain_request_line(head, request->method))
        return FAILURE_MALFORMED;
    if (method == HTTP_CONNECT || method == HTTP_TRACE)
        return FAILURE_METHOD;
    if (!h1_choose_framing(parser, &head->fields, H1_BY_LENGTH, &request->body))
        return FAILURE_BAD_FRAMING;
    enum http_failure failure = read_target(parser, head, arena, request);
    if (!failure && !parser->is_http_1_0)
        failure = read_wishes(&head->fields, request);
    if (!failure && !h1_remove_hop_fields(&head->fields))
        failure = FAILURE_MALFORMED;
    request->fields = head->fields;
    return failure;
}

enum h1_status h1_read_request(struct h1_parser *parser, struct bytes *input, struct arena *arena,
                               struct http_request *request)
{
    struct h1_head head;
    enum h1_status status = h1_read_head(parser, HTTP_REQUEST, input, arena, &head);
    if (status != H1_DONE)
        return status;
    enum http_failure failure = interpret(parser, &head, arena, request);
    return failure ? h1_fail(parser, failure) : H1_DONE;
}
