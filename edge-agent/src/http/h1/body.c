#include "http/h1/head.h"

enum {
    MAX_FRAMING_RUN = 16 * 1024,
    CRLF_CRLF = 0x0d0a0d0a,
};

struct decoding {
    struct h1_parser *parser;
    uint8_t *payload;
    size_t length;
    const char *counted; /* All before this is payload, or is in `framing_run`. */
};

static bool count_framing(struct decoding *decoding, const char *up_to)
{
    decoding->parser->framing_run += (size_t)(up_to - decoding->counted);
    return decoding->parser->framing_run <= MAX_FRAMING_RUN;
}

/* Closes the gaps between chunks, so that a swarm of tiny ones is passed on as one. */
static int on_payload(llhttp_t *llhttp, const char *at, size_t length)
{
    struct decoding *decoding = llhttp->data;
    if (!length)
        return HPE_OK;
    if (!count_framing(decoding, at))
        return HPE_USER;
    decoding->parser->framing_run = 0;
    decoding->counted = at + length;
    if (decoding->length)
        memmove(decoding->payload + decoding->length, at, length);
    else
        decoding->payload = (uint8_t *)at;
    decoding->length += length;
    return HPE_OK;
}

static int on_body_complete(llhttp_t *llhttp)
{
    (void)llhttp;
    return HPE_PAUSED;
}

static const llhttp_settings_t chunk_callbacks = {
    .on_body = on_payload,
    .on_message_complete = on_body_complete,
};

static enum h1_status read_chunks(struct h1_parser *parser, struct bytes *input, struct bytes *payload)
{
    const char *start = (const char *)input->data;
    struct decoding decoding = {.parser = parser, .counted = start};
    llhttp_t *llhttp = &parser->llhttp;
    llhttp->settings = (void *)&chunk_callbacks;
    llhttp->data = &decoding;
    llhttp_errno_t outcome = llhttp_execute(llhttp, start, input->length);
    llhttp->data = NULL;
    if (outcome != HPE_OK && outcome != HPE_PAUSED)
        return h1_fail(parser, FAILURE_BAD_FRAMING);

    size_t taken = outcome == HPE_PAUSED ? (size_t)(llhttp_get_error_pos(llhttp) - start) : input->length;
    for (size_t i = taken < 4 ? 0 : taken - 4; i < taken; i++)
        parser->last_four_bytes = parser->last_four_bytes << 8 | input->data[i];
    /* llhttp 8 would let a bare LF end the trailers. */
    if (!count_framing(&decoding, start + taken) || (outcome == HPE_PAUSED && parser->last_four_bytes != CRLF_CRLF))
        return h1_fail(parser, FAILURE_BAD_FRAMING);
    *input = bytes_after(*input, taken);
    *payload = bytes_of(decoding.payload, decoding.length);
    return outcome == HPE_PAUSED ? H1_DONE : H1_MORE;
}

enum h1_status h1_read_body(struct h1_parser *parser, struct bytes *input, struct bytes *payload)
{
    *payload = BYTES("");
    if (parser->framing == H1_CHUNKED)
        return input->length ? read_chunks(parser, input, payload) : H1_MORE;

    *payload = *input;
    if (parser->framing == H1_BY_LENGTH) {
        if (payload->length > parser->remaining)
            payload->length = (size_t)parser->remaining;
        parser->remaining -= payload->length;
    }
    *input = bytes_after(*input, payload->length);
    return parser->framing == H1_BY_LENGTH && !parser->remaining ? H1_DONE : H1_MORE;
}
