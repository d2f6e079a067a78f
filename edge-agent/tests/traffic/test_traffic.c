#include "../support/unit.h"
#include "laws.h"
#include "store/format.h"

#include <stdio.h>

static struct arena arena;
static struct traffic_policy *policy;
static struct traffic_policy *request_policy;
static struct traffic_policy *bulk_policy;

static struct traffic_policy *load(uint8_t kind)
{
    return traffic_policy_load(kind, sample_traffic(kind, &arena), &(struct firewall_fault){0});
}

static int set_up(__attribute__((unused)) void **state)
{
    arena = arena_with_limit(256 << 20);
    policy = load(KIND_TRAFFIC);
    request_policy = load(KIND_REQUEST_RULES);
    bulk_policy = load(KIND_BULK_REDIRECTS);
    return !policy || !request_policy || !bulk_policy;
}

static int tear_down(__attribute__((unused)) void **state)
{
    traffic_policy_destroy(policy);
    traffic_policy_destroy(request_policy);
    traffic_policy_destroy(bulk_policy);
    arena_clear(&arena);
    return 0;
}

static struct traffic_result run(const char *target, size_t field_count, uint64_t budget)
{
    return require_traffic_laws(policy, bytes_of_text(target), field_count, budget, &arena);
}

static bool has_field(const struct traffic_result *result, const char *name, const char *value)
{
    const struct http_field *field = http_fields_named(&result->response.fields, bytes_of_text(name));
    return field && bytes_equal(field->value, bytes_of_text(value));
}

TEST(no_byte_of_a_computed_value_ends_its_line)
{
    for (unsigned byte = 0; byte < 256; byte++) {
        char target[32];
        snprintf(target, sizeof target, "/go?/a%%%02Xb", byte);
        struct traffic_result result = run(target, 1, RULE_BUDGET);
        bool is_escaped = byte <= ' ' || byte > '~' || byte == '\\';
        const char plain[] = {'/', 'a', (char)byte, 'b', 0};
        bool is_replaced = (byte < ' ' && byte != '\t') || byte == 0x7f;
        assert_true(bytes_equal(result.redirect.location, bytes_of_text(is_escaped ? target + 4 : plain)));
        assert_true(has_field(&result, "X-Query", is_replaced ? "/a b" : plain));
    }
}

TEST(no_byte_of_a_computed_value_splits_a_request_or_moves_a_listed_redirect)
{
    for (unsigned byte = 1; byte < 256; byte++) {
        char target[32];
        char expected[64];
        char spelled[4] = {(char)byte};
        if (byte <= ' ' || byte > '~' || strchr("\\#?", (int)byte))
            snprintf(spelled, sizeof spelled, "%%%02X", byte);
        snprintf(target, sizeof target, "/go?x%%%02Xy", byte);
        snprintf(expected, sizeof expected, "/x%sy?192.0.2.1", spelled);
        struct traffic_result result =
            require_traffic_laws(request_policy, bytes_of_text(target), 1, RULE_BUDGET, &arena);
        assert_int_equal(result.of_request_headers, TRAFFIC_APPLIED);
        assert_int_equal(result.of_rewrites, byte == '%' ? TRAFFIC_AMBIGUOUS : TRAFFIC_APPLIED);
        assert_true(byte == '%' || bytes_equal(result.target.for_origin, bytes_of_text(expected)));

        snprintf(target, sizeof target, "/go?a.test/a/%%%02X", byte);
        snprintf(expected, sizeof expected, "http://b.test/b/%s%s", byte == '?' ? "" : spelled, target + 3);
        result = require_traffic_laws(bulk_policy, bytes_of_text(target), 1, RULE_BUDGET, &arena);
        assert_true(bytes_equal(result.redirect.location, bytes_of_text(expected)));
    }
}

TEST(an_empty_value_makes_neither_a_redirect_nor_a_header)
{
    struct traffic_result result = run("/go", 1, RULE_BUDGET);
    assert_int_equal(result.of_redirects, TRAFFIC_UNCHANGED);
    assert_int_equal(result.response.fields.count, 2);
    assert_true(has_field(&result, "X-Client", "192.0.2.1"));
    assert_true(bytes_equal(http_fields_value(&result.response.fields, FIELD_CONTENT_TYPE), BYTES("text/plain")));
}

TEST(a_head_may_fill_up_but_not_overflow)
{
    assert_int_equal(run("/?a", HTTP_MAX_FIELDS - 2, RULE_BUDGET).response.fields.count, HTTP_MAX_FIELDS);
    assert_int_equal(run("/?a", HTTP_MAX_FIELDS - 1, RULE_BUDGET).of_headers, TRAFFIC_TOO_LARGE);
}

TEST(with_any_budget_the_rules_apply_wholly_or_say_that_it_ran_out)
{
    size_t applied = 0;
    size_t exhausted = 0;
    for (uint64_t budget = 0; budget < 20000; budget += 7) {
        struct traffic_result result = run("/go?/there", 3, budget);
        assert_true(result.of_redirects == TRAFFIC_EXHAUSTED || bytes_equal(result.redirect.location, BYTES("/there")));
        assert_true(result.of_headers == TRAFFIC_EXHAUSTED || result.response.fields.count == 5);
        struct traffic_result early = require_traffic_laws(request_policy, BYTES("/go?to"), 3, budget, &arena);
        assert_true(early.of_rewrites == TRAFFIC_EXHAUSTED ||
                    bytes_equal(early.target.for_rules, BYTES("/to?192.0.2.1")));
        assert_true(early.of_request_headers == TRAFFIC_EXHAUSTED || early.request.fields.count == 5);
        early = require_traffic_laws(bulk_policy, BYTES("/go?a.test/a"), 3, budget, &arena);
        assert_true(early.of_redirects == TRAFFIC_EXHAUSTED || early.redirect.status == 302);
        applied += result.of_headers == TRAFFIC_APPLIED;
        exhausted += result.of_headers == TRAFFIC_EXHAUSTED;
    }
    assert_true(applied && exhausted);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_byte_of_a_computed_value_ends_its_line),
        cmocka_unit_test(no_byte_of_a_computed_value_splits_a_request_or_moves_a_listed_redirect),
        cmocka_unit_test(an_empty_value_makes_neither_a_redirect_nor_a_header),
        cmocka_unit_test(a_head_may_fill_up_but_not_overflow),
        cmocka_unit_test(with_any_budget_the_rules_apply_wholly_or_say_that_it_ran_out),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
