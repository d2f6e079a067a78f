#include "expect.h"
#include "http/options.h"
#include "http/tenant.h"

static void test_options_are_set_by_name(void **state)
{
    (void)state;
    struct http_options options = http_options_default();
    assert_true(http_options_set_timeout(&options, "head=0.25") && http_options_set_timeout(&options, "pool=7"));
    assert_true(http_options_set_limit(&options, "pool=9"));
    assert_int_equal(options.timeouts.head, 250);
    assert_int_equal(options.timeouts.pool, 7000);
    assert_int_equal(options.limits.pool, 9);
}

static void test_bad_options_change_nothing(void **state)
{
    (void)state;
    const struct http_options defaults = http_options_default();
    struct http_options options = defaults;
    const char *bad[] = {"",        "pool",    "pool=",   "=1",          "poo=1",           "pool=0",
                         "pool=-1", "pool=1s", "pool=1.", "pool=0.0001", "pool=99999999999"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(http_options_set_timeout(&options, bad[i]) || http_options_set_limit(&options, bad[i]));
    assert_memory_equal(&options, &defaults, sizeof options);
}

static void test_limits_fit_the_descriptors(void **state)
{
    (void)state;
    for (uint64_t descriptors = 8; descriptors < 1 << 22; descriptors = descriptors * 3 + 1) {
        struct http_limits limits = http_options_default().limits;
        http_limits_fit(&limits, descriptors);
        assert_in_range(2 * limits.connections + limits.pool, 1, descriptors);
        assert_in_range(limits.zone_requests, 1, limits.connections - 1);
    }
}

static void test_zone_with_half_of_something_pushes_out_only_its_own(void **state)
{
    (void)state;
    static struct table table;
    struct tenant *quiet = tenant_find(&table, (uint8_t[STORE_ID_SIZE]){1});
    struct tenant *greedy = tenant_find(&table, (uint8_t[STORE_ID_SIZE]){2});
    struct holdings all = {0};
    list_init(&all.items);
    struct holding holdings[3] = {0};
    holding_add(&holdings[0], &all, &quiet->names);
    holding_add(&holdings[1], &all, &greedy->names);
    assert_null(holding_to_evict(&all, &greedy->names, 4));
    holding_add(&holdings[2], &all, &greedy->names);
    assert_ptr_equal(holding_to_evict(&all, &greedy->names, 4), &holdings[1]);
    assert_null(holding_to_evict(&all, &quiet->names, 4));

    tenant_release(greedy);
    assert_null(table_find(&table, bytes_of((uint8_t[STORE_ID_SIZE]){2}, STORE_ID_SIZE)));
    tenant_release(quiet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_options_are_set_by_name),
        cmocka_unit_test(test_bad_options_change_nothing),
        cmocka_unit_test(test_limits_fit_the_descriptors),
        cmocka_unit_test(test_zone_with_half_of_something_pushes_out_only_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
