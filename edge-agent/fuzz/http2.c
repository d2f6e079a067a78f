/*
 * The input is a script, so that a short run gets well past the framing. Each step is its kind, flags, a stream's id,
 * a length and that many bytes. Most kinds send a frame. The others act for the session's owner.
 */
#include "http/h1/write.h"
#include "seeding.h"
#include "tests/http/h2_client.h"

#include <stdlib.h>

enum {
    FIRST_WORD = 0xc0,
    STEP_HEADER_SIZE = 4,
};

/* After HTTP/2's own types of frame. */
enum step {
    STEP_UNKNOWN_FRAME = NGHTTP2_CONTINUATION + 1,
    STEP_REQUEST,
    STEP_RESPOND,
    STEP_TAKE_BODY,
    STEP_RELEASE,
    STEP_DRAIN,
    STEP_REST,
    STEP_COUNT,
};

/* In a request, bytes from FIRST_WORD up stand for these. */
static const char *const words[] = {
    ":method=GET|:scheme=https|:authority=a|:path=/",
    ":method=POST|:scheme=https|:authority=a|:path=/",
    ":scheme=https|:path=/|:method=",
    "|:authority=",
    "|host=",
    "|cookie=",
    "|content-length=",
    "|content-length=2",
    "|transfer-encoding=chunked",
    "|connection=",
    "|expect=100-continue",
    "|te=trailers",
    "|a=",
    "\r\n",
};

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void send_request(struct test_server *server, uint8_t flags, uint32_t id, struct bytes script)
{
    static uint8_t memory[2][H2_MAX_PAYLOAD];
    struct writer fields = writer_on(memory[0], H2_MAX_PAYLOAD);
    for (size_t i = 0; i < script.length; i++) {
        if (script.data[i] >= FIRST_WORD)
            write_text(&fields, words[(size_t)(script.data[i] - FIRST_WORD) % COUNT_OF(words)]);
        else
            write_u8(&fields, script.data[i]);
    }
    struct writer block = writer_on(memory[1], H2_MAX_PAYLOAD);
    write_fields(&block, writer_bytes(&fields));
    send_frame(server, NGHTTP2_HEADERS, NGHTTP2_FLAG_END_HEADERS | (flags & NGHTTP2_FLAG_END_STREAM), id | 1,
               writer_bytes(&block));
}

/* An origin must read exactly the one request, with the same body. */
static void read_back(const struct test_stream *stream)
{
    static uint8_t memory[H1_MAX_WRITTEN_HEAD];
    struct writer text = writer_on(memory, sizeof memory);
    h1_write_request(&text, &stream->request);
    struct bytes input = writer_bytes(&text);
    struct h1_parser parser = {0};
    struct arena arena = arena_with_limit(1 << 20);
    struct http_request again = {0};
    if (h1_read_request(&parser, &input, &arena, &again) == H1_DONE)
        require(!input.length && bytes_equal(again.host, stream->request.host) &&
                bytes_equal(again.target, stream->request.target) && !stream->request.wants_websocket &&
                again.body.follows == stream->request.body.follows && again.body.length == stream->request.body.length);
    else
        require(parser.failure == FAILURE_HEAD_TOO_LARGE);
    arena_clear(&arena);
}

static void take_body(struct test_stream *stream)
{
    for (size_t count; (count = h2_backlog_peek(&stream->stream.body).length); stream->taken += count)
        h2_stream_take_body(&stream->stream, count);
    const struct http_body *body = &stream->request.body;
    if (body->has_length && !stream->stream.failure)
        require(stream->stream.has_whole_body ? stream->taken == body->length : stream->taken <= body->length);
}

static void respond(struct test_stream *answered, uint8_t flags)
{
    static const uint8_t zeros[H2_MAX_PAYLOAD];
    struct h2_stream *stream = &answered->stream;
    if (!h2_stream_can_send(stream) || h2_stream_has_sent_all(stream))
        return;
    if (!answered->has_responded)
        h2_stream_send_head(stream, &(struct http_response){.status = 200, .body.follows = !(flags & 1)});
    else if (h2_stream_room(stream))
        h2_stream_send_body(stream, bytes_of(zeros, h2_stream_room(stream)), flags & 1);
    answered->has_responded = true;
    require(!stream->session->is_broken);
}

static void act_on_streams(struct test_server *server, enum step step, uint8_t flags, uint32_t id)
{
    for (struct list *link = server->streams.next, *next; link != &server->streams; link = next) {
        next = link->next;
        struct test_stream *stream = CONTAINER_OF(link, struct test_stream, among_all);
        bool is_meant = stream->stream.id == (int32_t)(id | 1);
        bool is_valid = stream->stream.has_head && !stream->stream.failure;
        if (is_meant && is_valid && step == STEP_REQUEST)
            read_back(stream);
        if (is_meant && stream->stream.has_head && step == STEP_RESPOND)
            respond(stream, flags);
        if (is_meant && !stream->stream.is_closed && step == STEP_TAKE_BODY)
            take_body(stream);
        if (stream->stream.is_closed || (is_meant && step == STEP_RELEASE))
            server_release(stream, NGHTTP2_CANCEL);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct test_server server;
    server_start(&server);
    for (struct bytes script = bytes_of(data, size); script.length >= STEP_HEADER_SIZE;) {
        const uint8_t *header = script.data;
        enum step step = header[0] % STEP_COUNT;
        script = bytes_after(script, STEP_HEADER_SIZE);
        struct bytes payload = bytes_of(script.data, header[3] < script.length ? header[3] : script.length);
        script = bytes_after(script, payload.length);

        if (step <= STEP_UNKNOWN_FRAME)
            send_frame(&server, (uint8_t)step, header[1], header[2], payload);
        else if (step == STEP_REQUEST)
            send_request(&server, header[1], header[2], payload);
        else if (step == STEP_DRAIN)
            buffer_clear(&server.out);
        else if (step == STEP_REST)
            h2_session_rest(&server.session);
        act_on_streams(&server, step, header[1], header[2]);
        require(server.session.stream_count <= H2_MAX_STREAMS);
    }
    server_stop(&server);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    /* clang-format off */
    static const uint8_t upload_and_download[] = {
        STEP_REQUEST, 0, 1, 2, FIRST_WORD + 1, FIRST_WORD + 7,
        NGHTTP2_DATA, NGHTTP2_FLAG_END_STREAM, 1, 2, 'a', 'b',
        STEP_TAKE_BODY, 0, 1, 0,
        STEP_RESPOND, 0, 1, 0,
        STEP_RESPOND, 0, 1, 0,
        NGHTTP2_SETTINGS, 0, 0, 6, 0, NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, 0, 0, 0x50, 0,
        STEP_RESPOND, 1, 1, 0,
    };
    /* clang-format on */
    if (seed % MUTATIONS_PER_SEED || max_size < sizeof upload_and_download)
        return LLVMFuzzerMutate(data, size, max_size);
    memcpy(data, upload_and_download, sizeof upload_and_download);
    return sizeof upload_and_download;
}
