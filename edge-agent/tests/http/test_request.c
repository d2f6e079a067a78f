#include "expect.h"

#define GET "GET / HTTP/1.1\r\nHost: a.test\r\n"
#define POST "POST / HTTP/1.1\r\nHost: a.test\r\n"
#define CHUNKED POST "Transfer-Encoding: chunked\r\n\r\n"

static void expect_refusals(enum http_failure failure, const char *const *inputs)
{
    for (; *inputs; inputs++)
        EXPECT(.input = *inputs, .failure = failure);
}

#define EXPECT_REFUSALS(failure, ...) expect_refusals(failure, (const char *const[]){__VA_ARGS__, NULL})

static void test_request_is_written_afresh(void **state)
{
    (void)state;
    EXPECT(.input = "PUT /a%20b?q=%2F HTTP/1.1\r\nx-a:1\r\nhOST: A.Test.:8080 \r\nX-Empty:\r\nX-A: \t2\xe9 \t\r\n"
                    "content-length: 002\r\n\r\nabGET",
           .head = "PUT /a%20b?q=%2F HTTP/1.1\r\nHost: a.test:8080\r\nx-a: 1\r\nX-Empty: \r\nX-A: 2\xe9\r\n"
                   "Content-Length: 2\r\n\r\n",
           .body = "ab", .rest = "GET");
    EXPECT(.input = POST "Content-Length: 0\r\n\r\n", .head = POST "Content-Length: 0\r\n\r\n");
    EXPECT(.input = POST "\r\nab", .head = POST "\r\n", .rest = "ab");
}

static void test_targets_of_every_form_are_understood(void **state)
{
    (void)state;
    EXPECT(.input = "GET HTTP://A.test HTTP/1.1\r\nHost: b.test\r\n\r\n", .head = GET "\r\n");
    EXPECT(.input = "GET https://a.test:1?q HTTP/1.0\r\n\r\n", .head = "GET /?q HTTP/1.1\r\nHost: a.test:1\r\n\r\n",
           .closes = true);
    EXPECT(.input = "OPTIONS * HTTP/1.1\r\nHost: [::1]:\r\n\r\n", .head = "OPTIONS * HTTP/1.1\r\nHost: [::1]\r\n\r\n");
    EXPECT(.input = "GET /\xc3\xa9?\xff=1 HTTP/1.1\r\nHost: a\r\n\r\n",
           .head = "GET /%C3%A9?%FF=1 HTTP/1.1\r\nHost: a\r\n\r\n");
}

static void test_persistence_follows_version_and_connection(void **state)
{
    (void)state;
    EXPECT(.input = GET "Connection: x, CLOSE\r\n\r\n", .head = GET "\r\n", .closes = true);
    EXPECT(.input = GET "Proxy-Connection: close\r\n\r\n", .head = GET "\r\n");
    EXPECT(.input = "GET / HTTP/1.0\r\nHost: a.test\r\nConnection: Keep-Alive\r\n\r\n", .head = GET "\r\n");
}

static void test_hop_by_hop_fields_are_removed(void **state)
{
    (void)state;
    EXPECT(.input = GET "X-Hop: 1\r\nConnection: connection, x-hop\r\nConnection: x-two\r\nX-Two: 2\r\nTE: trailers\r\n"
                        "Keep-Alive: 5\r\nProxy: p\r\nProxy-Authorization: p\r\nTrailer: t\r\nX-End: 1\r\n\r\n",
           .head = GET "X-End: 1\r\n\r\n");
    EXPECT(.input = GET "X_Forwarded_For: 1\r\nTransfer_Encoding: chunked\r\nMy_Own: 1\r\n\r\n",
           .head = GET "My_Own: 1\r\n\r\n");
    EXPECT(.input = GET "X.Forwarded~For: 1\r\nMy.Own: 1\r\nX0Real0IP: 1\r\n\r\n",
           .head = GET "My.Own: 1\r\nX0Real0IP: 1\r\n\r\n");
}

static void test_known_names_are_recognised_in_any_case(void **state)
{
    (void)state;
    struct bytes list = BYTES("Authorization, CDN-Loop, CF-Connecting-IP, CF-Ray, Connection, Content-Length, "
                              "Content-Type, Date, Expect, Forwarded, Host, HTTP2-Settings, Keep-Alive, Proxy, "
                              "Proxy-Authenticate, Proxy-Authorization, Proxy-Connection, TE, Trailer, "
                              "Transfer-Encoding, True-Client-IP, Upgrade, X-Forwarded-For, X-Forwarded-Host, "
                              "X-Forwarded-Port, X-Forwarded-Proto, X-Real-IP");
    for (struct bytes name; http_take_token(&list, &name);) {
        assert_int_not_equal(http_field_kind(name), FIELD_OTHER);
        assert_int_equal(http_field_kind(bytes_of(name.data, name.length - 1)), FIELD_OTHER);
    }
}

static void test_connection_cannot_remove_framing_host_or_loop_marks(void **state)
{
    (void)state;
    EXPECT(.input = POST "Connection: content-length, host, cdn-loop\r\nCDN-Loop: x\r\nContent-Length: 1\r\n\r\na",
           .head = POST "CDN-Loop: x\r\nContent-Length: 1\r\n\r\n", .body = "a");
    EXPECT(.input = POST "Connection: transfer-encoding\r\nTransfer-Encoding: Chunked\r\n\r\n0\r\n\r\n",
           .head = CHUNKED);
}

static void test_only_a_websocket_upgrade_is_passed_on(void **state)
{
    (void)state;
    EXPECT(.input = GET "Upgrade: WebSocket\r\nConnection: keep-alive, Upgrade\r\n\r\n",
           .head = GET "Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n");
    EXPECT(.input = GET "Upgrade: h2c\r\nConnection: Upgrade\r\nHTTP2-Settings: AA\r\n\r\n", .head = GET "\r\n");
    EXPECT(.input = GET "Upgrade: websocket\r\n\r\n", .head = GET "\r\n");
    EXPECT(.input = POST "Upgrade: websocket\r\nConnection: upgrade\r\nTransfer-Encoding: chunked\r\n\r\n"
                         "1\r\na\r\n0\r\n\r\nGET",
           .head = CHUNKED, .body = "a", .rest = "GET");
}

static void test_requests_that_could_taint_a_connection_close_it(void **state)
{
    (void)state;
    EXPECT(.input = GET "Content-Length: 1\r\n\r\na", .head = GET "Content-Length: 1\r\nConnection: close\r\n\r\n",
           .body = "a");
    EXPECT(.input = GET "Authorization: ntlm x\r\n\r\n",
           .head = GET "Authorization: ntlm x\r\nConnection: close\r\n\r\n");
    EXPECT(.input = GET "Authorization: Basic x\r\n\r\n", .head = GET "Authorization: Basic x\r\n\r\n");
}

static void test_chunks_are_decoded_and_trailers_dropped(void **state)
{
    (void)state;
    EXPECT(.input = CHUNKED "1\r\na\r\n00A;x=\"y\"\r\n0\r\n\r\n56789\r\n2;z\r\nbc\r\n0\r\nHost: b.test\r\n\r\nGET",
           .head = CHUNKED, .body = "a0\r\n\r\n56789bc", .rest = "GET");
    EXPECT(.input = CHUNKED "5\r\nab", .body = "ab", .is_incomplete = true);
}

static void test_ambiguous_framing_is_refused(void **state)
{
    (void)state;
    EXPECT_REFUSALS(FAILURE_BAD_FRAMING, POST "Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n",
                    POST "Transfer-Encoding: chunked\r\nContent-Length: 0\r\n\r\n",
                    POST "Content-Length: 1\r\nContent-Length: 1\r\n\r\n", POST "Content-Length: 1, 1\r\n\r\n",
                    POST "Content-Length: +1\r\n\r\n", POST "Content-Length: 0x1\r\n\r\n",
                    POST "Content-Length:\r\n\r\n", POST "Content-Length: 9223372036854775808\r\n\r\n",
                    POST "Transfer-Encoding:\r\n\r\n", POST "Transfer-Encoding: identity\r\n\r\n",
                    POST "Transfer-Encoding: gzip, chunked\r\n\r\n", POST "Transfer-Encoding: chunked, chunked\r\n\r\n",
                    POST "Transfer-Encoding: chunked;q=1\r\n\r\n",
                    POST "Transfer-Encoding:\r\nTransfer-Encoding: chunked\r\n\r\n",
                    "POST / HTTP/1.0\r\nHost: a.test\r\nTransfer-Encoding: chunked\r\n\r\n");
}

static void test_bad_chunks_are_refused(void **state)
{
    (void)state;
    EXPECT_REFUSALS(FAILURE_BAD_FRAMING, CHUNKED "x\r\n", CHUNKED "-1\r\n", CHUNKED "\r\n", CHUNKED "1\na\r\n",
                    CHUNKED "1\r\nab\r\n", CHUNKED "1\r\na\n0\r\n\r\n", CHUNKED "1;a\nb\r\n", CHUNKED "1;a=\"\n\"\r\n",
                    CHUNKED "10000000000000000\r\n", CHUNKED "0\r\n\n", CHUNKED "0\r\nA: b\r\n\n", CHUNKED "0\r\n\rx");
    EXPECT(.input = repeated(CHUNKED "1;", "x", 17000, "\r\na\r\n0\r\n\r\n"), .failure = FAILURE_BAD_FRAMING);
    EXPECT(.input = repeated(CHUNKED "0\r\n", "A: b\r\n", 3000, "\r\n"), .failure = FAILURE_BAD_FRAMING);
}

static void test_malformed_heads_are_refused(void **state)
{
    (void)state;
    EXPECT_REFUSALS(FAILURE_MALFORMED, GET "A : b\r\n\r\n", GET "A B: c\r\n\r\n", GET ": b\r\n\r\n", GET "A\r\n\r\n",
                    GET "A: b\r\n c\r\n\r\n", GET "A:\r\n\tc\r\n\r\n", GET "A: b\rB: c\r\n\r\n", GET "A: b\n\r\n",
                    GET "\n", GET "A: \x7f\r\n\r\n", GET "\xe9: b\r\n\r\n", "\x16\x03\x01", "get / HTTP/1.1\r\n\r\n",
                    "GET  / HTTP/1.1\r\nHost: a\r\n\r\n", "GET /  HTTP/1.1\r\nHost: a\r\n\r\n",
                    "GET /a b HTTP/1.1\r\nHost: a\r\n\r\n", "GET /\t HTTP/1.1\r\nHost: a\r\n\r\n",
                    "GET /#a HTTP/1.1\r\nHost: a\r\n\r\n", "GET * HTTP/1.1\r\nHost: a\r\n\r\n",
                    "GET / RTSP/1.0\r\nHost: a\r\n\r\n", "GET ftp://a/ HTTP/1.1\r\nHost: a\r\n\r\n");
    EXPECT(.input = repeated(GET "Connection: a", ",a", 32, "\r\n\r\n"), .failure = FAILURE_MALFORMED);
}

static void test_request_must_name_one_valid_host(void **state)
{
    (void)state;
    EXPECT_REFUSALS(FAILURE_BAD_HOST, "GET / HTTP/1.1\r\n\r\n", "GET / HTTP/1.0\r\n\r\n",
                    "GET / HTTP/1.1\r\nHost: a\r\nHost: a\r\n\r\n", "GET http://a.test/ HTTP/1.1\r\n\r\n",
                    "GET http://me@a.test/ HTTP/1.1\r\nHost: a\r\n\r\n");
    const char *hosts[] = {"", ".", ".a", "a..b", "a b", "a,b", "a/b", "<a>", "a:x", "a:65536", "a:1:2", "[::1", "[x]"};
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        EXPECT(.input = repeated("GET / HTTP/1.1\r\nHost: ", hosts[i], 1, "\r\n\r\n"), .failure = FAILURE_BAD_HOST);
    EXPECT(.input = repeated("GET / HTTP/1.1\r\nHost: ", "a.", 127, "\r\n\r\n"));
    EXPECT(.input = repeated("GET / HTTP/1.1\r\nHost: a", "a.", 127, "\r\n\r\n"), .failure = FAILURE_BAD_HOST);
}

static void test_what_is_not_offered_is_refused_by_name(void **state)
{
    (void)state;
    EXPECT_REFUSALS(FAILURE_METHOD, "CONNECT a:1 HTTP/1.1\r\nHost: a\r\n\r\n", "TRACE / HTTP/1.1\r\nHost: a\r\n\r\n");
    EXPECT_REFUSALS(FAILURE_VERSION, "GET / HTTP/2.0\r\nHost: a\r\n\r\n", "GET /\r\n\r\n");
    EXPECT(.input = POST "Expect: miracles\r\n\r\n", .failure = FAILURE_EXPECTATION);
    EXPECT(.input = POST "Expect: 100-Continue\r\n\r\n", .head = POST "\r\n");
}

static void test_head_limits_are_exact(void **state)
{
    (void)state;
    size_t room = HTTP_MAX_HEAD - strlen(GET "A: \r\n\r\n");
    EXPECT(.input = repeated(GET "A: ", "x", room, "\r\n\r\n"));
    EXPECT(.input = repeated(GET "A: ", "x", room + 1, "\r\n\r\n"), .failure = FAILURE_HEAD_TOO_LARGE);
    EXPECT(.input = repeated(GET, "A:b\r\n", HTTP_MAX_FIELDS - 1, "\r\n"));
    EXPECT(.input = repeated(GET, "A:b\r\n", HTTP_MAX_FIELDS, "\r\n"), .failure = FAILURE_HEAD_TOO_LARGE);
    EXPECT(.input = repeated("GET /", "\xe9", 11000, " HTTP/1.1\r\nHost: a\r\n\r\n"),
           .failure = FAILURE_HEAD_TOO_LARGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_request_is_written_afresh),
        cmocka_unit_test(test_targets_of_every_form_are_understood),
        cmocka_unit_test(test_persistence_follows_version_and_connection),
        cmocka_unit_test(test_hop_by_hop_fields_are_removed),
        cmocka_unit_test(test_known_names_are_recognised_in_any_case),
        cmocka_unit_test(test_connection_cannot_remove_framing_host_or_loop_marks),
        cmocka_unit_test(test_only_a_websocket_upgrade_is_passed_on),
        cmocka_unit_test(test_requests_that_could_taint_a_connection_close_it),
        cmocka_unit_test(test_chunks_are_decoded_and_trailers_dropped),
        cmocka_unit_test(test_ambiguous_framing_is_refused),
        cmocka_unit_test(test_bad_chunks_are_refused),
        cmocka_unit_test(test_malformed_heads_are_refused),
        cmocka_unit_test(test_request_must_name_one_valid_host),
        cmocka_unit_test(test_what_is_not_offered_is_refused_by_name),
        cmocka_unit_test(test_head_limits_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
