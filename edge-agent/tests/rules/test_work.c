/* What a run costs, in the units of its budget, and what it does when a shortcut has no room. */
#include "../support/unit.h"
#include "base/writer.h"
#include "trees.h"

#include <stdio.h>

static struct arena arena;
static struct rule_program *program;
static struct http_field form;
static struct http_request request = {.fields = {&form, 1, 1, FIELD_CONTENT_TYPE}, .body.follows = true};
static struct rule_facts facts;

static int set_up(__attribute__((unused)) void **state)
{
    arena = arena_with_limit(SIZE_MAX);
    form = (struct http_field){BYTES("Content-Type"), BYTES("application/x-www-form-urlencoded"), FIELD_CONTENT_TYPE};
    program = rule_program_create();
    return !program;
}

static int tear_down(__attribute__((unused)) void **state)
{
    rule_program_destroy(program);
    arena_clear(&arena);
    return 0;
}

__attribute__((format(printf, 1, 2))) static void add(const char *format, ...)
{
    char postfix[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(postfix, sizeof postfix, format, arguments);
    va_end(arguments);
    struct arena source = arena_with_limit(SIZE_MAX);
    struct rule_fault fault;
    if (!rule_program_add(program, &tree_write(tree_create(&source), postfix)->expression, RULE_CONDITION, &fault))
        fail_msg("%s: %s", postfix, fault.reason);
    arena_clear(&source);
}

static struct bytes repeated(const char *piece, size_t size, const char *end)
{
    struct writer text = writer_on(arena_allocate(&arena, size), size);
    while (text.length + strlen(piece) + strlen(end) <= size)
        write_text(&text, piece);
    write_text(&text, end);
    return writer_bytes(&text);
}

/* Without a body's data, the body is yet to come. */
static struct rule_run *start(struct bytes target, struct bytes body)
{
    facts = (struct rule_facts){.arena = &arena, .budget = budget_of(RULE_BUDGET), .request = &request};
    facts.target = target;
    facts.has_body = body.data;
    facts.body = body;
    struct rule_run *run = rule_run_start(program, &facts);
    assert_non_null(run);
    return run;
}

static uint64_t spent(void)
{
    return RULE_BUDGET - facts.budget.left;
}

TEST(every_pass_over_a_body_is_paid_for_in_proportion)
{
    const char *passes[] = {
        "'b CONTAINS/2",
        "'[^a=&] MATCHES/2",
        "'*b* WILDCARD/2",
        "lower/1 'b EQUAL/2",
        "url_decode/1 'b EQUAL/2",
        "decode_base64/1 'b EQUAL/2",
        "'b concat/2 'b EQUAL/2",
        "'a remove_bytes/2 ' LESS/2",
        "'& split/2 'b has_value/2",
        "'b lookup_json_string/2 'b EQUAL/2",
        "'(a*)$ '${1} regex_replace/3 'b EQUAL/2",
        "'*a* '${2} wildcard_replace/3 'b EQUAL/2",
    };
    for (size_t i = 0; i < COUNT_OF(passes); i++)
        add("http.request.body.raw %s", passes[i]);
    add("'key http.request.body.raw #1 #1 is_timed_hmac_valid_v0/4");
    add("http.request.body.form 'b has_key/2");
    add("http.request.body.form.values EACH/1 'b EQUAL/2 any/1");
    assert_true(rule_program_finish(program));
    for (size_t i = 0; i < rule_program_count(program); i++) {
        assert_int_equal(rule_run_test(start(BYTES("/"), repeated("a=a&", 12000, "")), i), RULE_FALSE);
        uint64_t for_a_tenth = spent();
        assert_int_equal(rule_run_test(start(BYTES("/"), repeated("a=a&", 120000, "")), i), RULE_FALSE);
        assert_in_range(spent(), 120000, 10 * for_a_tenth);
    }
}

TEST(what_cannot_be_paid_for_is_neither_true_nor_false)
{
    add("http.request.body.raw 'a[ab]{200}[^ab] MATCHES/2 NOT/1");
    add("ssl NOT/1");
    assert_true(rule_program_finish(program));
    assert_int_equal(rule_run_test(start(BYTES("/"), repeated("ab", 1000, "")), 0), RULE_TRUE);
    struct rule_run *run = start(BYTES("/"), repeated("ab", 120000, ""));
    assert_int_equal(rule_run_test(run, 0), RULE_EXHAUSTED);
    assert_int_equal(rule_run_test(run, 1), RULE_EXHAUSTED);
}

TEST(explaining_takes_nothing_from_the_rules_that_follow)
{
    add("http.request.body.raw 'a[ab]{100}c MATCHES/2");
    assert_true(rule_program_finish(program));
    struct rule_run *run = start(BYTES("/"), repeated("a", 60000, "c"));
    assert_int_equal(rule_run_test(run, 0), RULE_TRUE);
    uint64_t before = spent();
    struct match match;
    assert_int_equal(rule_run_explain(run, 0, &match, 1), 1);
    assert_int_equal(spent(), before);
    assert_false(facts.budget.is_exhausted);
}

TEST(a_thousand_rules_on_one_field_cost_as_much_as_one)
{
    for (unsigned i = 0; i < 1000; i++)
        add("http.request.uri.path lower/1 '/%u/ CONTAINS/2", i);
    assert_true(rule_program_finish(program));
    struct rule_run *run = start(BYTES("/a/777/b"), BYTES(""));
    assert_int_equal(rule_run_next(run, 0), 777);
    assert_int_equal(rule_run_next(run, 778), 1000);
    for (size_t i = 0; i < 1000; i++)
        assert_int_equal(rule_run_test(run, i), i == 777 ? RULE_TRUE : RULE_FALSE);
    assert_in_range(spent(), 1, 5000);
}

TEST(a_text_on_which_the_sieve_gives_up_is_still_judged)
{
    for (unsigned i = 0; i < 10; i++)
        add("http.request.uri '%uaaaaaaaaaaaaaaaa CONTAINS/2", i);
    assert_true(rule_program_finish(program));
    struct rule_run *run = start(repeated("a", 1000, "7aaaaaaaaaaaaaaaa"), BYTES(""));
    assert_int_equal(rule_run_next(run, 0), 0);
    for (size_t i = 0; i < 10; i++)
        assert_int_equal(rule_run_test(run, i), i == 7 ? RULE_TRUE : RULE_FALSE);
}

TEST(rules_beyond_the_room_for_subjects_and_shared_values_are_still_judged)
{
    for (unsigned i = 0; i < 1200; i++)
        add("http.request.uri.args KEY/1:%u 'yes has_value/2", i / 2);
    assert_true(rule_program_finish(program));
    struct rule_run *run = start(BYTES("/?0=yes&1=no&598=no&599=yes"), BYTES(""));
    for (size_t i = 0; i < 1200; i++)
        assert_int_equal(rule_run_test(run, i), i / 2 % 599 ? RULE_FALSE : RULE_TRUE);
}

TEST(the_body_is_awaited_only_where_the_head_does_not_decide)
{
    add("http.request.body.raw lower/1 'x CONTAINS/2 http.request.uri '/ NOT_EQUAL/2 AND/2");
    add("http.request.body.raw lower/1 'x CONTAINS/2 NOT/1");
    assert_true(rule_program_finish(program));
    struct rule_run *run = start(BYTES("/"), (struct bytes){0});
    assert_int_equal(rule_run_test(run, 0), RULE_FALSE);
    assert_int_equal(rule_run_test(run, 1), RULE_WANTS_BODY);
    facts.has_body = true;
    facts.body = BYTES("X");
    assert_int_equal(rule_run_test(run, 1), RULE_FALSE);
}

TEST(a_field_of_the_response_is_missing_only_until_there_is_one)
{
    add("http.response.headers KEY/1:content-type 'text/html has_value/2");
    add("http.response.headers KEY/1:content-type len/1 #1 EQUAL/2");
    add("http.response.content_type.media_type 'text/html EQUAL/2 http.response.code #404 EQUAL/2 AND/2");
    add("http.response.headers.names 'Content-Type has_value/2 http.response.headers.values 'text/html has_value/2 "
        "AND/2");
    assert_true(rule_program_finish(program));
    struct rule_run *run = start(BYTES("/"), BYTES(""));
    for (size_t i = 0; i < rule_program_count(program); i++)
        assert_int_equal(rule_run_test(run, i), RULE_FALSE);
    struct http_field type = {BYTES("Content-Type"), BYTES("text/html"), FIELD_CONTENT_TYPE};
    struct http_response response = {.status = 404, .fields = {&type, 1, 1, FIELD_CONTENT_TYPE}};
    facts.response = &response;
    for (size_t i = 0; i < rule_program_count(program); i++)
        assert_int_equal(rule_run_test(run, i), RULE_TRUE);
    facts.response = NULL;
}

#define JUDGING(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        JUDGING(every_pass_over_a_body_is_paid_for_in_proportion),
        JUDGING(what_cannot_be_paid_for_is_neither_true_nor_false),
        JUDGING(explaining_takes_nothing_from_the_rules_that_follow),
        JUDGING(a_thousand_rules_on_one_field_cost_as_much_as_one),
        JUDGING(a_text_on_which_the_sieve_gives_up_is_still_judged),
        JUDGING(rules_beyond_the_room_for_subjects_and_shared_values_are_still_judged),
        JUDGING(the_body_is_awaited_only_where_the_head_does_not_decide),
        JUDGING(a_field_of_the_response_is_missing_only_until_there_is_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
