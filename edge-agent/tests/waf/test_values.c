/* Transformations and comparisons, each against its definition. */
#include "../support/unit.h"
#include "sets.h"

#include <stdlib.h>

#define BECOMES(kind, from, to) assert_true(becomes(TRANSFORMATION(kind), BYTES(from), BYTES(to)))
#define MEETS(kind, argument, text) (judge(WHEN(kind, argument, ), BYTES(text)) == MET)

enum judgement {
    UNMET,
    MET,
    TOO_COSTLY,
};

static uint8_t large[128 << 10];

static bool becomes(Selvedge__Condition__Transformation kind, struct bytes from, struct bytes to)
{
    uint8_t *out = malloc(transformation_room(kind, from.length));
    bool is_right = bytes_equal(bytes_of(out, transform(kind, from, out)), to);
    free(out);
    return is_right;
}

/* With no end to the budget. */
static enum judgement judge(Selvedge__Condition *condition, struct bytes text)
{
    struct waf_problem problem;
    struct waf_set *set = load_set(SET(RULES(RULE(1, .level = 1, .score = 5, CHAIN(condition)))), &problem);
    assert_non_null(set);
    const struct comparison *comparison = &set->rules->chain.conditions->comparison;
    struct work work = work_begin(INT64_MAX);
    bool is_met = comparison_matches(comparison, comparison->argument, text, NULL, &work);
    waf_set_release(set);
    return is_met ? MET : work_ran_out(&work) ? TOO_COSTLY : UNMET;
}

static struct bytes repeated(const char *piece, size_t count, const char *end)
{
    struct writer text = writer_on(large, sizeof large);
    while (count--)
        write_text(&text, piece);
    write_text(&text, end);
    assert_false(text.overflowed);
    return writer_bytes(&text);
}

TEST(url_escapes_are_undone_once_and_broken_ones_stay)
{
    BECOMES(URL_DECODE, "a+b%41%2541%00", "a bA%41\0");
    BECOMES(URL_DECODE, "%zz%u0041%4", "%zz%u0041%4");
    BECOMES(URL_DECODE_UNI, "%u0041%U0042+%43", "AB C");
    BECOMES(URL_DECODE_UNI, "%uff1c%uFF5E%u263c", "<~<");
    BECOMES(URL_DECODE_UNI, "%u004%x0041%", "%u004%x0041%");
}

TEST(html_entities_are_undone_with_or_without_a_semicolon)
{
    BECOMES(HTML_ENTITY_DECODE, "&lt;&GT&quot;&amp;lt;&nbsp;", "<>\"&lt;\xa0");
    BECOMES(HTML_ENTITY_DECODE, "&#60;&#x3e&#X0000000000041;&#321;", "<>AA");
    BECOMES(HTML_ENTITY_DECODE, "&copy;&#;&#x;&", "&copy;&#;&#x;&");
}

TEST(backslash_escapes_are_undone_as_each_language_has_them)
{
    BECOMES(ESCAPE_SEQ_DECODE, "\\a\\b\\f\\n\\r\\t\\v\\\\\\'\\x41\\101\\0", "\a\b\f\n\r\t\v\\'AA\0");
    BECOMES(ESCAPE_SEQ_DECODE, "\\x4g\\q\\", "x4gq\\");
    BECOMES(JS_DECODE, "\\u0041\\uff21\\x41\\101\\n\\q", "AAAA\nq");
    BECOMES(JS_DECODE, "\\477\\u12\\", "'7u12\\");
    BECOMES(CSS_DECODE, "ja\\76 a\\000073c\\ript\\ff1a", "javascript:");
    BECOMES(CSS_DECODE, "a\\\nb\\", "ab");
}

TEST(what_is_not_base64_becomes_empty)
{
    BECOMES(BASE64_DECODE, "d29vbA==", "wool");
    BECOMES(BASE64_DECODE, "d29v\r\nbA", "wool");
    BECOMES(BASE64_DECODE, "+/+/", "\xfb\xff\xbf");
    BECOMES(BASE64_DECODE, "d29v-A==", "");
    BECOMES(BASE64_DECODE, "d2==9vbA", "");
    BECOMES(BASE64_DECODE, "d29v bA==", "");
}

TEST(characters_beyond_ascii_are_spelled_out)
{
    BECOMES(UTF8_TO_UNICODE, "a\xc3\xa9\xef\xbc\x9c\xf0\x9f\x98\x80", "a%u00e9%uff1c%u1f600");
    BECOMES(UTF8_TO_UNICODE, "\xc0\xaf", "%u002f\xc0");
    BECOMES(UTF8_TO_UNICODE, "s\xc3q\0l\x80", "sql\x80");
}

TEST(a_command_loses_what_a_shell_would_ignore)
{
    BECOMES(CMD_LINE, "C^a\"t'\\  /Etc", "cat/etc");
    BECOMES(CMD_LINE, "a,;\t\r\n b (c)", "a b(c)");
    BECOMES(LOWERCASE, "@AZ[\xc9", "@az[\xc9");
}

TEST(spaces_nulls_and_comments_go)
{
    BECOMES(COMPRESS_WHITESPACE, "\t a\r\n\v\fb ", " a b ");
    BECOMES(REMOVE_WHITESPACE, " a\tb\n\xc2\xa0z", "abz");
    BECOMES(REMOVE_NULLS, "\0a\0\0b", "ab");
    BECOMES(REPLACE_COMMENTS, "a/* x */b/**/c*/d/*/ open", "a b c*/d ");
    BECOMES(REMOVE_COMMENTS_CHAR, "a/*b*/c--d#e<!--f-->g-", "abcdefg-");
    BECOMES(LENGTH, "", "0");
    BECOMES(LENGTH, "twelve\0bytes", "12");
}

TEST(a_path_is_resolved_but_a_relative_one_may_climb_out)
{
    BECOMES(NORMALIZE_PATH, "/a//b/./c/../d", "/a/b/d");
    BECOMES(NORMALIZE_PATH, "/../../a/", "/a/");
    BECOMES(NORMALIZE_PATH, "a/../../../b", "../../b");
    BECOMES(NORMALIZE_PATH, "/a/.../b\\..\\c", "/a/.../b\\..\\c");
    BECOMES(NORMALIZE_PATH_WIN, "\\a\\b\\..\\\\c", "/a/c");
    BECOMES(NORMALIZE_PATH_WIN, "\\", "/");
}

TEST(a_pattern_reads_bytes_and_lines_as_modsecurity_does)
{
    assert_true(MEETS(REGEX, "a.b", "a\nb"));
    assert_true(MEETS(REGEX, "^b$", "a\nb\nc"));
    assert_true(MEETS(REGEX, "^..$", "\xc3\xa9"));
    assert_true(MEETS(REGEX, "a\\sb[\\s]c\\v", "a\vb\vc\n"));
    assert_false(MEETS(REGEX, "\\S|[\\S]", "\v"));
    assert_false(MEETS(REGEX, "abc", "ABC"));
    assert_true(MEETS(REGEX, "", ""));
}

TEST(a_pattern_may_need_backtracking)
{
    assert_true(MEETS(REGEX, "\\b(\\w+)=\\1\\b", "a=b, then a long way on, bb=b and at last cc=cc"));
    assert_false(MEETS(REGEX, "\\b(\\w+)=\\1\\b", "a=b, then a long way on, bb=b and at last cc=ccc"));
    assert_true(MEETS(REGEX, "(?<!&amp);", "&amp; &x;"));
    assert_false(MEETS(REGEX, "(?<!&amp);", "&amp;"));
    assert_false(MEETS(REGEX, "a++a", "aaa"));
    assert_true(MEETS(REGEX, "^(\\((?1)?\\))$", "((()))"));
}

TEST(a_false_lead_hides_no_match_at_any_distance)
{
    for (size_t distance = 0; distance < 40; distance++) {
        struct bytes text = repeated("z", distance + 4, "c=c");
        large[2] = '=';
        large[3] = 'y';
        assert_int_equal(judge(WHEN(REGEX, "\\B(\\w)=\\1", ), text), MET);
    }
}

TEST(backtracking_may_cost_only_in_proportion_to_the_text)
{
    assert_int_equal(judge(WHEN(REGEX, "^(a|aa)+(?=c)b", ), repeated("a", 60, "b")), TOO_COSTLY);
    assert_int_equal(judge(WHEN(REGEX, "\\s*?(?<=x)=", ), repeated(" ", 5000, "=")), TOO_COSTLY);
    assert_int_equal(judge(WHEN(REGEX, "\\b(\\w+)=\\1\\b", ), repeated("some words and a=b, ", 6000, "c=c")), MET);
    /* RE2 sees that this cannot match. */
    assert_int_equal(judge(WHEN(REGEX, "^(a|aa)+(?=c)b", ), repeated("a", 60, "")), UNMET);
}

TEST(phrases_are_found_anywhere_in_any_case)
{
    Selvedge__Condition *phrases =
        WHEN(PHRASES, "", REPEATED(phrases, ProtobufCBinaryData, TEXT("Wool Sock"), TEXT("wool socks"), TEXT("Z!")));
    assert_int_equal(judge(phrases, BYTES("two WOOL SOCK")), MET);
    assert_int_equal(judge(phrases, BYTES("quiz!")), MET);
    assert_int_equal(judge(phrases, BYTES("wool\0sock z wool soc")), UNMET);
}

TEST(encodings_are_validated)
{
    assert_true(MEETS(BYTE_OUTSIDE, "ab\0", "abc"));
    assert_false(MEETS(BYTE_OUTSIDE, "ab\0", "b\0a"));
    assert_true(MEETS(BAD_URL_ENCODING, "", "%41%4"));
    assert_true(MEETS(BAD_URL_ENCODING, "", "%g1"));
    assert_false(MEETS(BAD_URL_ENCODING, "", "a+%4F%ff"));
    assert_false(MEETS(BAD_UTF8, "", "a\xc2\x80\xed\x9f\xbf\xf4\x8f\xbf\xbf"));
    static const char *const faulty[] = {"\x80",         "\xc3",         "\xc3(",           "\xc1\xbf",
                                         "\xe0\x9f\xbf", "\xed\xa0\x80", "\xf4\x90\x80\x80"};
    for (size_t i = 0; i < COUNT_OF(faulty); i++)
        assert_int_equal(judge(WHEN(BAD_UTF8, "", ), bytes_of_text(faulty[i])), MET);
}

TEST(injections_are_told_from_prose)
{
    assert_true(MEETS(SQL_INJECTION, "", "x' or 'a'='a"));
    assert_true(MEETS(SQL_INJECTION, "", "json.a union select 1"));
    assert_false(MEETS(SQL_INJECTION, "", "Maeve O'Brien"));
    assert_false(MEETS(SQL_INJECTION, "", "json.union.select.1"));
    assert_true(MEETS(CROSS_SITE_SCRIPTING, "", "<script>"));
    assert_true(MEETS(CROSS_SITE_SCRIPTING, "", "\" onload=a"));
    assert_false(MEETS(CROSS_SITE_SCRIPTING, "", "a < b"));
}

TEST(a_text_that_libinjection_would_read_over_and_over_is_too_costly)
{
    assert_int_equal(judge(WHEN(SQL_INJECTION, "", ), repeated("mod.1", 2000, "")), TOO_COSTLY);
    assert_int_equal(judge(WHEN(SQL_INJECTION, "", ), repeated("mod`a`", 2000, "")), TOO_COSTLY);
    /* As in a cookie that lists what a visitor has consented to, and in a list of hosts. */
    assert_int_equal(judge(WHEN(SQL_INJECTION, "", ), repeated("1234.", 20000, "")), UNMET);
    assert_int_equal(judge(WHEN(SQL_INJECTION, "", ), repeated("www.shop.test,", 8000, "")), UNMET);
}

TEST(texts_are_compared_in_their_case)
{
    assert_true(MEETS(EQUALS, "ab", "ab") && !MEETS(EQUALS, "ab", "aB") && !MEETS(EQUALS, "ab", "abc"));
    assert_true(MEETS(CONTAINS, "b\0c", "ab\0cd") && MEETS(CONTAINS, "", "") && !MEETS(CONTAINS, "ab", "a"));
    assert_true(MEETS(BEGINS_WITH, "ab", "abc") && !MEETS(BEGINS_WITH, "bc", "abc"));
    assert_true(MEETS(ENDS_WITH, "bc", "abc") && !MEETS(ENDS_WITH, "ab", "abc"));
    assert_true(MEETS(WITHIN, "GET POST", "POST") && !MEETS(WITHIN, "GET", "GET POST"));
    assert_int_equal(judge(WHEN(EQUALS, "ab", .is_negated = true), BYTES("ab")), UNMET);
    assert_int_equal(judge(WHEN(EQUALS, "ab", .is_negated = true), BYTES("a")), MET);
}

TEST(numbers_are_read_as_far_as_they_go)
{
    assert_true(MEETS(NUMBER_EQUAL, "12", " +012px") && MEETS(NUMBER_EQUAL, "0", "wool"));
    assert_true(MEETS(NUMBER_LESS, "0", "-1") && !MEETS(NUMBER_LESS, "9", "10") && !MEETS(NUMBER_LESS, "9", "9"));
    assert_true(MEETS(NUMBER_LESS_OR_EQUAL, "9", "9") && !MEETS(NUMBER_LESS_OR_EQUAL, "9", "10"));
    assert_true(MEETS(NUMBER_GREATER, "9", "18446744073709551617") && !MEETS(NUMBER_GREATER, "9", "9"));
    assert_true(MEETS(NUMBER_GREATER_OR_EQUAL, "9", "9") && !MEETS(NUMBER_GREATER_OR_EQUAL, "9", "8"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(url_escapes_are_undone_once_and_broken_ones_stay),
        cmocka_unit_test(html_entities_are_undone_with_or_without_a_semicolon),
        cmocka_unit_test(backslash_escapes_are_undone_as_each_language_has_them),
        cmocka_unit_test(what_is_not_base64_becomes_empty),
        cmocka_unit_test(characters_beyond_ascii_are_spelled_out),
        cmocka_unit_test(a_command_loses_what_a_shell_would_ignore),
        cmocka_unit_test(spaces_nulls_and_comments_go),
        cmocka_unit_test(a_path_is_resolved_but_a_relative_one_may_climb_out),
        cmocka_unit_test(a_pattern_reads_bytes_and_lines_as_modsecurity_does),
        cmocka_unit_test(a_pattern_may_need_backtracking),
        cmocka_unit_test(a_false_lead_hides_no_match_at_any_distance),
        cmocka_unit_test(backtracking_may_cost_only_in_proportion_to_the_text),
        cmocka_unit_test(phrases_are_found_anywhere_in_any_case),
        cmocka_unit_test(encodings_are_validated),
        cmocka_unit_test(injections_are_told_from_prose),
        cmocka_unit_test(a_text_that_libinjection_would_read_over_and_over_is_too_costly),
        cmocka_unit_test(texts_are_compared_in_their_case),
        cmocka_unit_test(numbers_are_read_as_far_as_they_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
