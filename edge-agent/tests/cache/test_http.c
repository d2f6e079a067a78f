/* RFC 9111 without sockets or storage. Heads are written as lines parted by `|`. */
#include "../support/unit.h"
#include "cache/http/conditions.h"
#include "cache/http/date.h"
#include "cache/http/extensions.h"
#include "cache/http/heads.h"
#include "cache/http/selector.h"

#include <stdio.h>

#define NOON "Sat, 01 Jun 2024 12:00:00 GMT"
#define ONE "Sat, 01 Jun 2024 13:00:00 GMT"
#define CC "Cache-Control: "

enum {
    UNSTORED = -1
};

static struct arena arena = {.limit = 16 << 20};
static const struct cache_settings defaults;

static struct http_fields fields_of(const char *lines)
{
    struct http_fields fields = {.items = arena_allocate(&arena, 32 * sizeof *fields.items), .capacity = 32};
    for (struct bytes rest = bytes_of_text(lines); rest.length;) {
        struct bytes line = bytes_take_until(&rest, '|');
        struct bytes name = bytes_take_until(&line, ':');
        http_fields_add(&fields, http_field_kind(name), name, http_trim(line));
    }
    return fields;
}

static const char *lines_of(const struct http_fields *fields)
{
    struct writer out = writer_on(arena_allocate(&arena, 1024), 1024);
    for (size_t i = 0; i < fields->count; i++) {
        write_text(&out, i ? "|" : "");
        write_bytes(&out, fields->items[i].name);
        write_text(&out, ": ");
        write_bytes(&out, fields->items[i].value);
    }
    write_u8(&out, 0);
    return (const char *)out.data;
}

static int64_t lifetime_of(struct cache_occasion occasion, unsigned status, const char *lines, struct freshness *found)
{
    struct http_response response = {.status = status, .fields = fields_of(lines)};
    occasion.target = BYTES("/a.css");
    return freshness_judge(&occasion, &response, found) ? (int64_t)found->lifetime : UNSTORED;
}

struct lifetime_case {
    unsigned status;
    const char *lines;
    int64_t lifetime;
};

static void expect_lifetimes(struct cache_occasion occasion, const struct lifetime_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int64_t found = lifetime_of(occasion, cases[i].status, cases[i].lines, &(struct freshness){0});
        if (found != cases[i].lifetime)
            fail_msg("%u %s: %lld", cases[i].status, cases[i].lines, (long long)found);
    }
}

TEST(dates_are_read_in_all_three_forms_and_no_other)
{
    const char *good[] = {"Sun, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-94 08:49:37 GMT", "Sun Nov  6 08:49:37 1994",
                          "SUN, 06 NOV 1994 08:49:37 gmt"};
    const char *bad[] = {"",
                         "0",
                         "Sun, 06 Nov 1994 08:49:37 UTC",
                         "Sun, 6 Nov 1994 08:49:37 GMT",
                         "Sun, 06 Nov 1994 24:49:37 GMT",
                         "Sun, 00 Nov 1994 08:49:37 GMT",
                         "Sun, 06 Nov 1994 08:49:37 GMT "};
    int64_t seconds;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(http_date_read(bytes_of_text(good[i]), &seconds));
        assert_int_equal(seconds, 784111777);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(http_date_read(bytes_of_text(bad[i]), &seconds));
}

TEST(the_origin_says_what_is_stored_and_for_how_long)
{
    const struct lifetime_case cases[] = {
        {200, "", 7200},
        {302, "", 1200},
        {404, "", 180},
        {403, "", UNSTORED},
        {500, "", UNSTORED},
        {503, CC "max-age=5", 5},
        {206, CC "max-age=5", UNSTORED},
        {431, CC "max-age=5", UNSTORED},
        {200, CC "MAX-AGE=\"5\"", 5},
        {200, CC "max-age=5|" CC "s-maxage=9", 9},
        {200, CC "max-age=9, max-age=5", 5},
        {200, CC "a=\"max-age=9, \\\"no-store\", max-age=5", 5},
        {200, CC "max-age=99999999999999999999999", INT64_C(1) << 31},
        {200, CC "max-age=-5", UNSTORED},
        {200, CC "max-age=0|ETag: \"a\"", 0},
        {200, CC "no-cache, max-age=5|Last-Modified: " NOON, 0},
        {200, "Date: " NOON "|Expires: " ONE, 3600},
        {200, "Date: " NOON "|Expires: " ONE "|" CC "max-age=5", 5},
        {200, "Expires: 0", UNSTORED},
        {200, CC "no-store, max-age=5", UNSTORED},
        {200, CC "private; max-age=5", UNSTORED},
        {200, CC "max-age=5; private", UNSTORED},
        {200, CC "public; no-store", UNSTORED},
        {200, CC "no-store, must-understand, max-age=5", 5},
        {599, CC "must-understand, max-age=5", UNSTORED},
        {200, CC "no-store|CDN-Cache-Control: max-age=5", 5},
        {200, "CDN-Cache-Control: max-age=5|Cloudflare-CDN-Cache-Control: private", UNSTORED},
        {200, CC "public, max-age=5|Set-Cookie: a=b", UNSTORED},
        {200, CC "private=\"X, set-cookie\", max-age=5|Set-Cookie: a=b", 5},
        {200, "Vary: Origin|Vary: , *", UNSTORED},
        {200, CC "max-age=5|Content-Type: text/event-stream; charset=utf-8", UNSTORED},
        {200, "Content-Type: text/html", UNSTORED},
        {200, "Content-Type: text/html|" CC "max-age=5", 5},
    };
    expect_lifetimes((struct cache_occasion){.settings = &defaults}, cases, COUNT_OF(cases));
}

TEST(what_was_asked_for_with_credentials_needs_the_origins_leave_whatever_a_rule_says)
{
    const struct cache_settings settings = {.edge_ttl = {TTL_OVERRIDE_ORIGIN, 60}};
    const struct lifetime_case cases[] = {
        {200, CC "max-age=5", UNSTORED},
        {200, CC "public, private", UNSTORED},
        {200, CC "public", 60},
        {200, CC "s-maxage=5", 60},
        {200, CC "must-revalidate", UNSTORED},
        {200, CC "max-age=5, must-revalidate", 60},
        {200, CC "public, no-cache", UNSTORED},
    };
    expect_lifetimes((struct cache_occasion){.settings = &settings, .has_credentials = true}, cases, COUNT_OF(cases));
}

TEST(rules_take_the_origins_place)
{
    const struct status_ttl by_status[] = {{301, 302, STATUS_TTL_NO_STORE}, {503, 503, 2}};
    struct cache_settings settings = {
        CACHE_ELIGIBLE, {TTL_OVERRIDE_ORIGIN, 60}, by_status, COUNT_OF(by_status), .has_deception_armor = true};
    const struct lifetime_case overridden[] = {
        {200, CC "no-store|Set-Cookie: a=b", 60},
        {200, "Vary: *", UNSTORED},
        {200, "Content-Type: image/png", UNSTORED},
        {200, "Content-Type: Text/CSS", 60},
        {301, CC "max-age=5", UNSTORED},
        {500, "", UNSTORED},
        {503, "", 2},
    };
    expect_lifetimes((struct cache_occasion){.settings = &settings}, overridden, COUNT_OF(overridden));
    settings = (struct cache_settings){.edge_ttl.mode = TTL_BYPASS_BY_DEFAULT};
    const struct lifetime_case bypassed[] = {{200, "", UNSTORED}, {200, CC "max-age=5", 5}};
    expect_lifetimes((struct cache_occasion){.settings = &settings}, bypassed, COUNT_OF(bypassed));
}

TEST(age_counts_from_the_request_and_staleness_needs_leave)
{
    struct cache_occasion occasion = {.settings = &defaults, .asked_at = 100000, .answered_at = 101000};
    struct freshness found;
    lifetime_of(occasion, 200, CC "max-age=10, stale-while-revalidate=5, stale-if-error=7|Age: 3, 99", &found);
    assert_int_equal(freshness_age(&found, 102000), 5000);
    assert_true(freshness_lasts(&found, 0, 106999) && !freshness_lasts(&found, 0, 107000));
    assert_true(freshness_lasts(&found, found.if_error, 113999) && !freshness_lasts(&found, found.if_error, 114000));
    assert_int_equal(found.while_revalidating, 5);
    assert_false(freshness_lasts(&found, 0, 50000));
    lifetime_of(occasion, 200, CC "max-age=10|Age: 1.5", &found);
    assert_false(freshness_lasts(&found, 0, 101000));

    const char *strict[] = {"must-revalidate", "proxy-revalidate", "no-cache", "s-maxage=1"};
    for (size_t i = 0; i < COUNT_OF(strict); i++) {
        char lines[128];
        snprintf(lines, sizeof lines, CC "%s, stale-while-revalidate=5, stale-if-error=7|ETag: a", strict[i]);
        assert_int_not_equal(lifetime_of(occasion, 200, lines, &found), UNSTORED);
        assert_int_equal(found.while_revalidating + found.if_error, 0);
    }
}

TEST(browsers_are_told_what_the_zone_says_but_never_to_keep_what_is_personal)
{
    const struct {
        enum ttl_mode mode;
        bool is_storable;
        const char *before, *after;
    } cases[] = {
        {TTL_AT_LEAST, true, CC "public, max-age=5, no-transform|Expires: 0", CC "public, max-age=60, no-transform"},
        {TTL_AT_LEAST, true, CC "max-age=61", CC "max-age=61"},
        {TTL_AT_LEAST, true, "Date: " NOON "|Expires: " ONE, "Date: " NOON "|Expires: " ONE},
        {TTL_AT_LEAST, true, CC "no-cache", CC "no-cache"},
        {TTL_OVERRIDE_ORIGIN, true, CC "max-age=61", CC "max-age=60"},
        {TTL_OVERRIDE_ORIGIN, false, CC "private", CC "private"},
        {TTL_BYPASS_BY_DEFAULT, true, "", CC "no-store"},
        {TTL_BYPASS_BY_DEFAULT, true, CC "max-age=5", CC "max-age=5"},
        {TTL_BYPASS, false, CC "max-age=5", CC "no-store"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct http_fields fields = fields_of(cases[i].before);
        assert_true(
            freshness_tell_browser((struct cache_ttl){cases[i].mode, 60}, cases[i].is_storable, &arena, &fields));
        assert_string_equal(lines_of(&fields), cases[i].after);
    }
}

TEST(only_a_path_that_really_ends_in_a_static_extension_is_static)
{
    const char *yes[] = {"/a.7z", "/a/b.min.JS?x=/y;z", "/a%20b.woff2", "/a.zst", "/robots.txt"};
    const char *no[] = {"/",          "/a.",        "/css",       "/a.html",      "/a.json",
                        "/a?b.css",   "/a.css/",    "/a.css/b",   "/me;.css",     "/me%3f.css",
                        "/me%23.css", "/me%0A.css", "/me%00.css", "/a/robots.txt"};
    for (size_t i = 0; i < COUNT_OF(yes); i++)
        assert_true(target_is_static(bytes_of_text(yes[i])));
    for (size_t i = 0; i < COUNT_OF(no); i++)
        if (target_is_static(bytes_of_text(no[i])))
            fail_msg("%s", no[i]);
}

TEST(requests_share_a_variant_only_if_the_origin_cannot_tell_them_apart)
{
    const struct {
        const char *response, *one, *other;
        bool is_shared;
    } cases[] = {
        {"", "Cookie: a|Accept-Encoding: br", "X-Theme: b", true},
        {"", "Origin: a", "", false},
        {"", "X_HTTP_Method_Override: DELETE", "", false},
        {"Vary: A", "A: 1|B: 1", "a: 1|B: 2", true},
        {"Vary: A", "A:", "", false},
        {"Vary: A", "A: x", "A: X", false},
        {"Vary: A|Vary: B", "A: 1", "B: 1", false},
        {"Vary: A-B", "A_B: 1", "", false},
        {"Vary: A-B", "A_B: 1", "A-B: 1", false},
        {"Vary: Accept-Language", "Accept-Language: en, DE", "Accept-Language: en,de", true},
        {"Vary: Accept-Language", "Accept-Language: en, de", "Accept-Language: de, en", false},
        {"Vary: Accept-Encoding", "Accept-Encoding: gzip,deflate,br", "Accept-Encoding: br;q=0.5, GZIP", true},
        {"Content-Encoding: gzip", "Accept-Encoding: gzip", "Accept-Encoding: gzip;q=0", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct http_fields response = fields_of(cases[i].response);
        struct http_fields one = fields_of(cases[i].one), other = fields_of(cases[i].other);
        struct digest a = {0}, b = {0};
        assert_true(selector_make(&one, &response, &defaults, &a) && selector_make(&other, &response, &defaults, &b));
        if (digest_equal(a, b) != cases[i].is_shared)
            fail_msg("%s: %s and %s", cases[i].response, cases[i].one, cases[i].other);
    }
}

TEST(conditions_and_ranges_are_answered_from_the_whole)
{
    const struct {
        const char *request;
        unsigned status;
        uint64_t start, end;
    } cases[] = {
        {"If-None-Match: \"x,\", W/\"a\"", 304, 0, 0},
        {"If-None-Match: \"x\"|If-None-Match: \"a\"|Range: bytes=0-1", 304, 0, 0},
        {"If-None-Match: \"x\"|If-Modified-Since: " ONE, 200, 0, 10},
        {"If-Modified-Since: " NOON, 304, 0, 0},
        {"If-Modified-Since: Sat, 01 Jun 2024 11:59:59 GMT", 200, 0, 10},
        {"Range: bytes=2-4", 206, 2, 5},
        {"Range: bytes=9-", 206, 9, 10},
        {"Range: bytes=-3", 206, 7, 10},
        {"Range: bytes=-30", 206, 0, 10},
        {"Range: bytes=2-99999999999999999999999", 206, 2, 10},
        {"Range: bytes=10-", 416, 0, 0},
        {"Range: bytes=-0", 416, 0, 0},
        {"Range: bytes=4-2", 200, 0, 10},
        {"Range: bytes=-", 200, 0, 10},
        {"Range: bytes=0-1,4-5", 200, 0, 10},
        {"Range: lines=0-1", 200, 0, 10},
        {"Range: bytes=2-4|If-Range: \"a\"", 206, 2, 5},
        {"Range: bytes=2-4|If-Range: " NOON, 206, 2, 5},
        {"Range: bytes=2-4|If-Range: W/\"a\"", 200, 0, 10},
        {"Range: bytes=2-4|If-Range: " ONE, 200, 0, 10},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct http_request request = {.method = BYTES("GET"), .fields = fields_of(cases[i].request)};
        struct http_response response = {
            .status = 200,
            .fields = fields_of("ETag: \"a\"|Last-Modified: " NOON "|Date: " ONE),
            .body = {true, true, 10},
        };
        struct body_span span;
        assert_true(conditions_answer(&request, &arena, &response, &span));
        if (response.status != cases[i].status || span.start != cases[i].start || span.end != cases[i].end)
            fail_msg("%s: %u", cases[i].request, response.status);
        assert_int_equal(response.body.length, span.end - span.start);
    }
}

TEST(a_304_updates_all_but_what_describes_the_bytes)
{
    struct record written = {
        .response = {200, BYTES("OK"), fields_of("A: 1|B: 1|B: 2|Age: 5|ETag: a|Cache-Tag: x|Cache-Tag: y"), {0}},
    };
    struct writer head = writer_on(arena_allocate(&arena, 1024), 1024);
    struct record stored;
    assert_true(record_write(&head, &written) && record_read(writer_bytes(&head), &arena, &stored));
    struct http_response response = {.status = 304, .fields = fields_of("b: 3|ETag: b|Content-Encoding: br")};
    assert_true(heads_merge(&response, &stored, &arena));
    assert_int_equal(response.status, 200);
    assert_string_equal(lines_of(&response.fields), "A: 1|ETag: a|b: 3|Cache-Tag: x,y");
}

TEST(a_reference_is_followed_only_on_its_own_site)
{
    const char *cases[][2] = {
        {"/c#d", "/c"},        {"c?d", "/a/c?d"},         {"?d", "/a/b?d"},
        {"//a.test:81", "/"},  {"HTTP://A.test/c", "/c"}, {"http://a.test.b.test/c", ""},
        {"//a.test:82/c", ""}, {"//a.test@b.test/c", ""},
    };
    struct http_request request = {.host = BYTES("a.test"), .port = BYTES("81"), .target = BYTES("/a/b?x=/")};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (!bytes_equal(heads_resolve_reference(&request, bytes_of_text(cases[i][0]), &arena),
                         bytes_of_text(cases[i][1])))
            fail_msg("%s", cases[i][0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dates_are_read_in_all_three_forms_and_no_other),
        cmocka_unit_test(the_origin_says_what_is_stored_and_for_how_long),
        cmocka_unit_test(what_was_asked_for_with_credentials_needs_the_origins_leave_whatever_a_rule_says),
        cmocka_unit_test(rules_take_the_origins_place),
        cmocka_unit_test(age_counts_from_the_request_and_staleness_needs_leave),
        cmocka_unit_test(browsers_are_told_what_the_zone_says_but_never_to_keep_what_is_personal),
        cmocka_unit_test(only_a_path_that_really_ends_in_a_static_extension_is_static),
        cmocka_unit_test(requests_share_a_variant_only_if_the_origin_cannot_tell_them_apart),
        cmocka_unit_test(conditions_and_ranges_are_answered_from_the_whole),
        cmocka_unit_test(a_304_updates_all_but_what_describes_the_bytes),
        cmocka_unit_test(a_reference_is_followed_only_on_its_own_site),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
