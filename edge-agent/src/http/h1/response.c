#include "http/h1/head.h"

static bool is_printable(struct bytes text)
{
    for (size_t i = 0; i < text.length; i++)
        if ((text.data[i] < ' ' && text.data[i] != '\t') || text.data[i] == 0x7f)
            return false;
    return true;
}

static bool choose_body(struct h1_parser *parser, const struct http_fields *fields, const struct http_request *request,
                        struct http_response *response)
{
    if (response->status == 101) {
        parser->framing = H1_UNTIL_CLOSE;
        response->body.follows = true;
        return request->wants_websocket &&
               bytes_equal_ignoring_case(http_fields_value(fields, FIELD_UPGRADE), BYTES("websocket"));
    }
    if (!h1_choose_framing(parser, fields, H1_UNTIL_CLOSE, &response->body))
        return false;

    bool has_no_content = response->status < 200 || response->status == 204;
    if (has_no_content || response->status == 304 || http_request_is_head(request)) {
        /* An origin that announces a body where there can be none might send it too. */
        if (has_no_content && response->body.follows && parser->framing != H1_UNTIL_CLOSE)
            parser->keeps_alive = false;
        response->body.has_length &= !has_no_content;
        response->body.follows = false;
        parser->framing = H1_BY_LENGTH;
        parser->remaining = 0;
    }
    return true;
}

enum h1_status h1_read_response(struct h1_parser *parser, struct bytes *input, struct arena *arena,
                                const struct http_request *request, struct http_response *response)
{
    struct h1_head head;
    enum h1_status status = h1_read_head(parser, HTTP_RESPONSE, input, arena, &head);
    if (status == H1_FAILED && parser->failure != FAILURE_EDGE_BUSY) {
        bool is_too_large = parser->failure == FAILURE_HEAD_TOO_LARGE;
        return h1_fail(parser, is_too_large ? FAILURE_ORIGIN_HEAD_TOO_LARGE : FAILURE_ORIGIN_MALFORMED);
    }
    if (status != H1_DONE)
        return status;

    *response = (struct http_response){.status = parser->llhttp.status_code, .reason = head.reason};
    if (response->status < 100 || !is_printable(head.start_line) ||
        !choose_body(parser, &head.fields, request, response) || !h1_remove_hop_fields(&head.fields))
        return h1_fail(parser, FAILURE_ORIGIN_MALFORMED);
    response->fields = head.fields;
    parser->keeps_alive &= parser->framing != H1_UNTIL_CLOSE;
    return H1_DONE;
}
