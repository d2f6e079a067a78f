#include "h2_client.h"
#include "http/h1/write.h"
#include "tests/support/unit.h"

#define GET ":method=GET|:scheme=https|:authority=a|:path=/|"
#define POST ":method=POST|:scheme=https|:authority=a|:path=/|"

enum {
    WHOLE = NGHTTP2_FLAG_END_HEADERS | NGHTTP2_FLAG_END_STREAM
};

static struct test_server server;

static int start(__attribute__((unused)) void **state)
{
    server_start(&server);
    return 0;
}

static int stop(__attribute__((unused)) void **state)
{
    server_stop(&server);
    return 0;
}

static void restart(void)
{
    server_stop(&server);
    server_start(&server);
}

static struct test_stream *newest(void)
{
    return CONTAINER_OF(server.streams.previous, struct test_stream, among_all);
}

static struct h2_stream *ask(uint32_t id, uint8_t flags, const char *fields)
{
    uint8_t memory[H2_MAX_PAYLOAD];
    struct writer block = writer_on(memory, sizeof memory);
    write_fields(&block, bytes_of_text(fields));
    send_frame(&server, NGHTTP2_HEADERS, flags, id, writer_bytes(&block));
    return &newest()->stream;
}

/* The first frame of that type in the output, which is emptied. */
static bool take_frame(uint8_t type, struct h2_frame *frame)
{
    struct bytes output = buffer_bytes(&server.out);
    server.out.start = server.out.end = 0;
    for (; h2_peek_frame(output, frame); output = bytes_after(output, H2_FRAME_HEADER_SIZE + frame->length))
        if (frame->type == type)
            return true;
    return false;
}

static bool is_told_to_calm_down(void)
{
    struct h2_frame frame;
    if (!take_frame(NGHTTP2_GOAWAY, &frame))
        return false;
    assert_int_equal(load_u32(frame.payload + 4), NGHTTP2_ENHANCE_YOUR_CALM);
    assert_true(h2_session_is_over(&server.session));
    return true;
}

static void expect_passed_on(uint8_t flags, const char *fields, const char *expected)
{
    restart();
    const struct h2_stream *stream = ask(1, flags, fields);
    assert_true(stream->has_head && !stream->failure);
    char text[256] = "";
    struct writer writer = writer_on(text, sizeof text - 1);
    h1_write_request(&writer, stream->request);
    assert_string_equal(text, expected);
}

TEST(test_requests_are_passed_on_as_http_1)
{
    expect_passed_on(WHOLE, GET "cookie=a=1|x= y |cookie=|cookie=b=2|te=trailers|host=A|",
                     "GET / HTTP/1.1\r\nHost: a\r\nx: y\r\ncookie: a=1; b=2\r\n\r\n");
    expect_passed_on(WHOLE, ":method=OPTIONS|:scheme=https|:path=*|host=a:8|",
                     "OPTIONS * HTTP/1.1\r\nHost: a:8\r\n\r\n");
    expect_passed_on(WHOLE, ":path=/\xc3\xa9|:authority=a|:scheme=https|:method=GET|transfer_encoding=chunked|",
                     "GET /%C3%A9 HTTP/1.1\r\nHost: a\r\n\r\n");
    expect_passed_on(NGHTTP2_FLAG_END_HEADERS, POST,
                     "POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n");
    expect_passed_on(NGHTTP2_FLAG_END_HEADERS, POST "content-length=007|",
                     "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 7\r\n\r\n");
}

TEST(test_bad_requests_are_refused_or_reset)
{
    static const char *const bad[] = {
        GET "host=b|",
        GET "x=1\r\ny: 2|",
        GET "x=1\n|",
        GET "x: 1=2|",
        GET "=1|",
        GET "X=1|",
        GET "connection=close|",
        GET "transfer-encoding=chunked|",
        GET "upgrade=websocket|",
        GET "te=gzip|",
        GET "expect=miracle|",
        GET "content-length=1|",
        GET "content-length=+0|",
        GET "content-length=0|content-length=0|",
        GET ":path=/other|",
        ":method=GET|:scheme=https|:path=/|",
        ":method=GET|:scheme=http|:authority=a|:path=/|",
        ":method=GET|:scheme=https|:authority=u@a|:path=/|",
        ":method=GET|:scheme=https|:authority=a|:path=https://b/|",
        ":method=GET|:scheme=https|:authority=a|:path=/ HTTP/1.1|",
        ":method=GET|:scheme=https|:authority=a|:path=/#a|",
        ":method=GET|:scheme=https|:authority=a|:path=*|",
        ":method=GET /other|:scheme=https|:authority=a|:path=/|",
        ":method=TRACE|:scheme=https|:authority=a|:path=/|",
        ":method=CONNECT|:authority=a:443|",
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        restart();
        const struct h2_stream *stream = ask(1, WHOLE, bad[i]);
        if (stream->has_head ? !stream->failure : !stream->is_closed)
            fail_msg("accepted: %s", bad[i]);
        assert_false(h2_session_is_over(&server.session));
    }
}

TEST(test_body_is_bounded_by_the_window_until_it_is_taken)
{
    static const uint8_t zeros[H2_MAX_PAYLOAD];
    struct h2_stream *taken = ask(1, NGHTTP2_FLAG_END_HEADERS, POST);
    struct h2_stream *held = ask(3, NGHTTP2_FLAG_END_HEADERS, POST);
    for (int i = 0; i < 3; i++)
        send_frame(&server, NGHTTP2_DATA, NGHTTP2_FLAG_NONE, 3, bytes_of(zeros, sizeof zeros));
    for (int i = 0; i < 2000; i++) {
        send_frame(&server, NGHTTP2_DATA, NGHTTP2_FLAG_NONE, 1, bytes_of(zeros, sizeof zeros));
        assert_int_equal(h2_backlog_peek(&taken->body).length, sizeof zeros);
        h2_stream_take_body(taken, sizeof zeros);
        buffer_clear(&server.out);
    }
    assert_false(taken->is_closed || held->is_closed);
    send_frame(&server, NGHTTP2_DATA, NGHTTP2_FLAG_NONE, 3, bytes_of(zeros, sizeof zeros));
    assert_true(held->is_closed || h2_session_is_over(&server.session));
}

TEST(test_response_gets_no_more_room_than_the_window)
{
    static const uint8_t zeros[H2_MAX_PAYLOAD];
    struct h2_stream *stream = ask(1, WHOLE, GET);
    h2_stream_send_head(stream, &(struct http_response){.status = 200, .body.follows = true});
    for (size_t room; (room = h2_stream_room(stream)); buffer_clear(&server.out))
        h2_stream_send_body(stream, bytes_of(zeros, room), false);
    assert_int_equal(server.session.body_bytes_sent, NGHTTP2_INITIAL_WINDOW_SIZE);
    send_frame(&server, NGHTTP2_WINDOW_UPDATE, NGHTTP2_FLAG_NONE, 0, BYTES("\0\0\0\7"));
    send_frame(&server, NGHTTP2_WINDOW_UPDATE, NGHTTP2_FLAG_NONE, 1, BYTES("\0\0\0\5"));
    assert_int_equal(h2_stream_room(stream), 5);
}

TEST(test_floods_end_the_connection_and_the_same_frames_at_leisure_do_not)
{
    const struct {
        uint8_t type;
        uint8_t flags;
        uint32_t id;
        struct bytes payload;
    } floods[] = {
        {NGHTTP2_PING, 0, 0, BYTES("12345678")},
        {NGHTTP2_PING, NGHTTP2_FLAG_ACK, 0, BYTES("12345678")},
        {NGHTTP2_SETTINGS, 0, 0, BYTES("")},
        {NGHTTP2_DATA, 0, 1, BYTES("")},
        {NGHTTP2_DATA, NGHTTP2_FLAG_PADDED, 1, BYTES("\1\0")},
        {NGHTTP2_PRIORITY, 0, 1, BYTES("\0\0\0\0\1")},
        {NGHTTP2_WINDOW_UPDATE, 0, 0, BYTES("\0\0\0\1")},
        {0xee, 0, 0, BYTES("unknown")},
    };
    for (size_t i = 0; i < COUNT_OF(floods); i++) {
        restart();
        ask(1, NGHTTP2_FLAG_END_HEADERS, POST);
        int count = 0;
        for (; count < 3000 && !is_told_to_calm_down(); count++) {
            server.now += count < 1500 ? 10 : 0;
            send_frame(&server, floods[i].type, floods[i].flags, floods[i].id, floods[i].payload);
        }
        assert_in_range(count, 2490, 2501);
    }
}

TEST(test_resets_are_limited_whoever_sends_them)
{
    for (int is_provoked = 0; is_provoked < 2; is_provoked++) {
        restart();
        uint32_t count = 0;
        struct h2_frame goaway = {0};
        for (; count < 1000 && !take_frame(NGHTTP2_GOAWAY, &goaway); count++) {
            ask(2 * count + 1, NGHTTP2_FLAG_END_HEADERS, is_provoked ? POST "content-length=1|" : POST);
            send_frame(&server, is_provoked ? NGHTTP2_DATA : NGHTTP2_RST_STREAM, 0, 2 * count + 1, BYTES("\0\0\0\10"));
            assert_true(newest()->stream.is_closed || h2_session_is_over(&server.session));
            server_release(newest(), NGHTTP2_NO_ERROR);
        }
        assert_in_range(count, 501, 502);
        assert_true(h2_session_is_over(&server.session));
    }
}

TEST(test_many_resets_spare_an_open_stream_and_a_flood_does_not)
{
    const struct h2_stream *open = ask(1, WHOLE, GET);
    ask(3, WHOLE, GET);
    for (int i = 0; i < 5000; i++)
        send_frame(&server, NGHTTP2_RST_STREAM, 0, 3, BYTES("\0\0\0\10"));
    struct h2_frame goaway = {0};
    assert_true(take_frame(NGHTTP2_GOAWAY, &goaway) && load_u32(goaway.payload + 4) == NGHTTP2_NO_ERROR);
    assert_true(h2_stream_can_send(open));
    send_frame(&server, NGHTTP2_RST_STREAM, 0, 3, BYTES("\0\0\0\10"));
    assert_true(is_told_to_calm_down());
}

TEST(test_continuations_are_limited)
{
    ask(1, NGHTTP2_FLAG_NONE, GET);
    int count = 0;
    for (; count < 100 && !is_told_to_calm_down(); count++)
        send_frame(&server, NGHTTP2_CONTINUATION, NGHTTP2_FLAG_NONE, 1, BYTES(""));
    assert_int_equal(count, 9);
}

TEST(test_small_block_that_stands_for_a_huge_head_is_not_decoded)
{
    uint8_t memory[H2_MAX_PAYLOAD];
    struct writer block = writer_on(memory, sizeof memory);
    write_fields(&block, BYTES(GET));
    write_bytes(&block, BYTES("\x40\1x\x7f\x81\x1e")); /* To be indexed, with a value of 3,968 bytes. */
    memset(writer_reserve(&block, 3968), 'y', 3968);
    memset(writer_reserve(&block, 10000), 0x80 | 62, 10000);
    send_frame(&server, NGHTTP2_HEADERS, WHOLE, 1, writer_bytes(&block));
    assert_true(is_told_to_calm_down());
    assert_false(newest()->stream.has_head);
}

TEST(test_visitor_that_takes_no_answers_is_no_longer_read)
{
    int count = 0;
    for (; count < 10000 && send_frame(&server, NGHTTP2_PING, 0, 0, BYTES("12345678")); count++)
        server.now += 10;
    assert_in_range(count, BUFFER_SIZE / 17, BUFFER_SIZE / 17 + 260);
    buffer_clear(&server.out);
    assert_true(send_frame(&server, NGHTTP2_PING, 0, 0, BYTES("12345678")));
}

TEST(test_resting_keeps_the_table_of_fields_and_a_frame_that_is_half_sent)
{
    const struct bytes indexing = BYTES("\x82\x87\x84\x41\4kept");
    send_frame(&server, NGHTTP2_HEADERS, WHOLE, 1, indexing);
    server_release(newest(), NGHTTP2_NO_ERROR);
    server.out.start = server.out.end = BUFFER_SIZE - H2_FRAME_HEADER_SIZE;
    send_frame(&server, NGHTTP2_PING, 0, 0, BYTES("12345678"));
    h2_session_rest(&server.session);
    assert_in_range(server.session.memory.packed_count, 1, 200);

    buffer_clear(&server.out);
    send_frame(&server, NGHTTP2_HEADERS, WHOLE, 3, BYTES("\x82\x87\x84\xbe"));
    assert_true(bytes_equal(buffer_bytes(&server.out), BYTES("12345678")));
    assert_true(bytes_equal(newest()->request.host, BYTES("kept")));
}

TEST(test_no_request_begins_while_goaway_waits_for_room)
{
    ask(1, WHOLE, GET);
    server.out.start = server.out.end = BUFFER_SIZE;
    h2_session_retire(&server.session, "");
    ask(3, WHOLE, GET);
    assert_int_equal(server.session.stream_count, 1);
}

TEST(test_retired_session_finishes_its_streams_and_takes_no_more)
{
    struct h2_stream *stream = ask(1, WHOLE, GET);
    h2_session_retire(&server.session, "");
    struct h2_frame frame = {0};
    assert_true(take_frame(NGHTTP2_GOAWAY, &frame) && load_u32(frame.payload) == 1);
    assert_ptr_equal(ask(3, WHOLE, GET), stream);
    assert_false(h2_session_is_over(&server.session));
    h2_stream_send_head(stream, &(struct http_response){.status = 204});
    assert_true(take_frame(NGHTTP2_HEADERS, &frame) && h2_session_is_over(&server.session));
}

#define WITH_SERVER(test) cmocka_unit_test_setup_teardown(test, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SERVER(test_requests_are_passed_on_as_http_1),
        WITH_SERVER(test_bad_requests_are_refused_or_reset),
        WITH_SERVER(test_body_is_bounded_by_the_window_until_it_is_taken),
        WITH_SERVER(test_response_gets_no_more_room_than_the_window),
        WITH_SERVER(test_floods_end_the_connection_and_the_same_frames_at_leisure_do_not),
        WITH_SERVER(test_resets_are_limited_whoever_sends_them),
        WITH_SERVER(test_many_resets_spare_an_open_stream_and_a_flood_does_not),
        WITH_SERVER(test_continuations_are_limited),
        WITH_SERVER(test_small_block_that_stands_for_a_huge_head_is_not_decoded),
        WITH_SERVER(test_visitor_that_takes_no_answers_is_no_longer_read),
        WITH_SERVER(test_resting_keeps_the_table_of_fields_and_a_frame_that_is_half_sent),
        WITH_SERVER(test_no_request_begins_while_goaway_waits_for_room),
        WITH_SERVER(test_retired_session_finishes_its_streams_and_takes_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
