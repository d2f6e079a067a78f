#include "../support/unit.h"
#include "base/writer.h"
#include "normal_laws.h"

#define REFUSED "refused"

/* Each reading for rules, with spaces between. */
static void expect(const char *target, bool merges_slashes, const char *expected)
{
    struct arena arena = arena_with_limit(1 << 16);
    struct normal_target normal;
    char text[256] = REFUSED;
    if (normalize_target(bytes_of_text(target), merges_slashes, &arena, &normal) == NORMALIZED) {
        struct bytes readings[READING_COUNT] = {normal.for_rules};
        size_t count = merges_slashes ? list_readings(normal.for_rules, &arena, readings) : 1;
        struct writer out = writer_on(text, sizeof text);
        for (size_t i = 0; i < count; i++) {
            write_bytes(&out, readings[i]);
            write_u8(&out, i + 1 < count ? ' ' : 0);
        }
    }
    arena_clear(&arena);
    assert_string_equal(text, expected);
}

static void expect_always(const char *target, const char *expected)
{
    expect(target, false, expected);
    expect(target, true, expected);
}

TEST(dot_segments_are_resolved)
{
    expect_always("/a/b/c/./../../g", "/a/g");
    expect_always("/a/b/..", "/a/");
    expect_always("/a/.", "/a/");
    expect_always("/../../a", "/a");
    expect_always("/a/%2e%2E/%2e/b", "/b");
    expect_always("/.a/..b/c../...", "/.a/..b/c../...");
    expect_always("/a?/../b", "/a?/../b");
    expect_always("*", "*");
}

TEST(only_unreserved_characters_are_decoded)
{
    expect_always("/%41%7e%2D%c3%a9%20%25%3f?%41=%2b%26", "/A~-%C3%A9%20%25%3F?A=%2B%26");
    expect_always("/%25%32%65", "/%252e");
}

TEST(a_stray_percent_sign_in_the_query_joins_no_escape)
{
    expect_always("/?a=100%", "/?a=100%");
    expect_always("/?a=%a%64min", "/?a=%a%64min");
    expect_always("/?a=%%34%31", "/?a=%%341");
}

TEST(slashes_are_merged_only_on_request)
{
    expect("//a\\\\b//../c//", true, "/a/c/");
    expect("//a\\\\b//../c//", false, "//a\\\\b/c//");
    expect("/a\\..\\b", true, "/b");
    expect("/a\\..\\b", false, REFUSED);
}

TEST(what_servers_disagree_on_is_refused)
{
    static const char *const targets[] = {"/%",       "/%4",    "/%zz",     "/%u0041", "/a%00",     "/..%2fa", "/a%2F.",
                                          "/.%2e%5c", "/..;/a", "/.%3Bb/a", "a",       "/a;%2F../", ""};
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        expect_always(targets[i], REFUSED);
}

TEST(a_path_has_a_reading_for_each_kind_of_origin)
{
    expect("/a%2f%2F%5cb%40?c%2F;", true, "/a%2F%2F%5Cb%40?c%2F; /a/b@?c%2F;");
    expect("/;x/a;v=1/b;c", true, "/;x/a;v=1/b;c /a/b");
    expect("/a;%2Fb/c%3Bd", true, "/a;%2Fb/c%3Bd /a;/b/c;d /a/c;d");
}

TEST(a_normal_target_takes_no_memory)
{
    struct arena none = arena_with_limit(0);
    struct normal_target normal;
    struct bytes readings[READING_COUNT];
    assert_int_equal(normalize_target(BYTES("/a/b.c?d=/./"), true, &none, &normal), NORMALIZED);
    assert_int_equal(list_readings(normal.for_rules, &none, readings), 1);
    assert_int_equal(normalize_target(BYTES("/./"), true, &none, &normal), NORMALIZATION_LACKED_ROOM);
    assert_int_equal(list_readings(BYTES("/;"), &none, readings), 0);
}

TEST(normalizing_again_changes_nothing_and_no_dot_segment_survives)
{
    size_t accepted = 0;
    for (uint64_t seed = 0; seed < 20000; seed++) {
        uint8_t target[64];
        accepted +=
            require_normal_laws(bytes_of(target, make_awkward_target(seed / 2, target, sizeof target)), seed % 2);
    }
    assert_in_range(accepted, 10000, 18000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dot_segments_are_resolved),
        cmocka_unit_test(only_unreserved_characters_are_decoded),
        cmocka_unit_test(a_stray_percent_sign_in_the_query_joins_no_escape),
        cmocka_unit_test(slashes_are_merged_only_on_request),
        cmocka_unit_test(what_servers_disagree_on_is_refused),
        cmocka_unit_test(a_path_has_a_reading_for_each_kind_of_origin),
        cmocka_unit_test(a_normal_target_takes_no_memory),
        cmocka_unit_test(normalizing_again_changes_nothing_and_no_dot_segment_survives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
