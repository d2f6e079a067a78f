#include "http_message.h"

#include "tests/http/transcript.h"

#include <stdlib.h>

enum {
    FIRST_WORD = 0x90
};

/* Bytes from FIRST_WORD up stand for these, so that a short run without a corpus gets well past the first line. */
static const char *const words[] = {
    "GET / HTTP/1.1\r\nHost: a\r\n",
    "POST / HTTP/1.1\r\nHost: a\r\n",
    "HTTP/1.1 200 OK\r\n",
    "HTTP/1.1 101 \r\n",
    "GET ",
    "OPTIONS ",
    "http://",
    " HTTP/1.1\r\n",
    " HTTP/1.0\r\n",
    "HTTP/1.1 ",
    "HTTP/1.0 ",
    "204",
    "304",
    "\r\n",
    "\r\n\r\n",
    "Host: ",
    "Connection: ",
    "Content-Length: ",
    "Content-Length: 2\r\n",
    "Transfer-Encoding: ",
    "Transfer-Encoding: chunked\r\n",
    "Transfer-Encoding: chunked\r\n\r\n",
    "Upgrade: websocket\r\n",
    "Connection: upgrade\r\n",
    "Expect: 100-continue\r\n",
    "Authorization: NTLM\r\n",
    "A: b\r\n",
    "chunked",
    "close",
    "keep-alive",
    "1\r\na\r\n",
    "0\r\n",
    "0\r\n\r\n",
};

static struct bytes spell(struct bytes input)
{
    static uint8_t text[2 * HTTP_MAX_HEAD];
    struct writer writer = writer_on(text, sizeof text);
    for (size_t i = 0; i < input.length; i++) {
        if (input.data[i] >= FIRST_WORD)
            write_text(&writer, words[(size_t)(input.data[i] - FIRST_WORD) % COUNT_OF(words)]);
        else
            write_u8(&writer, input.data[i]);
    }
    return writer_bytes(&writer);
}

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void read_back(const struct transcript *first, const struct http_request *request)
{
    size_t size = first->head.length + first->body.length + H1_MAX_BODY_OVERHEAD;
    struct writer passed_on = writer_on(malloc(size), size);
    write_bytes(&passed_on, writer_bytes(&first->head));
    h1_write_body(&passed_on, first->framing, writer_bytes(&first->body), true);
    require(!passed_on.overflowed);

    struct transcript second = transcribe(writer_bytes(&passed_on), request, at_once);
    /* Writing may add a field or a few bytes to a head that was at the limit. */
    if (second.failure != FAILURE_HEAD_TOO_LARGE && second.failure != FAILURE_ORIGIN_HEAD_TOO_LARGE)
        require(second.status == H1_DONE && second.taken == passed_on.length &&
                bytes_equal(writer_bytes(&first->head), writer_bytes(&second.head)) &&
                bytes_equal(writer_bytes(&first->body), writer_bytes(&second.body)));
    transcript_free(&second);
    free(passed_on.data);
}

void fuzz_http_message(struct bytes input, const struct http_request *request)
{
    if (!input.length)
        return;
    struct delivery delivery = {.first = input.data[0], .step = 1 + input.data[0] % 16U};
    struct bytes message = spell(bytes_after(input, 1));
    struct transcript whole = transcribe(message, request, at_once);
    struct transcript split = transcribe(message, request, delivery);
    require(transcripts_agree(&whole, &split));
    if (whole.status == H1_DONE)
        read_back(&whole, request);
    transcript_free(&whole);
    transcript_free(&split);
}
