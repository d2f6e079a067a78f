/* Numbers, addresses and domain names, read from text and from the wire. */
#include "../support/unit.h"
#include "base/address.h"
#include "base/domain.h"

TEST(numbers_are_plain_digits_within_their_limit)
{
    uint64_t number;
    assert_true(bytes_to_number(BYTES("18446744073709551615"), UINT64_MAX, &number));
    assert_true(number == UINT64_MAX);
    assert_false(bytes_to_number(BYTES("18446744073709551616"), UINT64_MAX, &number));
    const char *const refused[] = {"", "6", "10", "-1", "+1", " 1", "1x"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(bytes_to_number(bytes_of_text(refused[i]), 5, &number));
}

TEST(endpoints_read_back_as_they_were_written)
{
    const char *const accepted[] = {"192.0.2.1:53", "0.0.0.0:65535", "[::]:1", "[2001:db8::1]:8053"};
    for (size_t i = 0; i < COUNT_OF(accepted); i++) {
        union endpoint endpoint;
        char text[ENDPOINT_TEXT_SIZE];
        assert_true(endpoint_parse(accepted[i], &endpoint));
        assert_string_equal(endpoint_format(&endpoint, text), accepted[i]);
    }
}

TEST(malformed_endpoints_are_refused)
{
    const char *const refused[] = {"",     ":53",    "[:53",           "[]:53",       "192.0.2.1",      "192.0.2.1:0",
                                   "a:53", "::1:53", "[192.0.2.1]:53", "[::1]:65536", "192.0.2.256:53", "[::1]"};
    union endpoint endpoint;
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(endpoint_parse(refused[i], &endpoint));
}

static bool contains(const char *network, uint8_t prefix_length, const char *text)
{
    struct ip_range range = {.prefix_length = prefix_length};
    struct ip_address address;
    assert_true(ip_address_parse(network, &range.address));
    assert_true(ip_address_parse(text, &address));
    return ip_range_contains(&range, &address);
}

TEST(ranges_end_at_their_prefix_and_keep_to_their_family)
{
    assert_true(contains("172.16.0.0", 12, "172.31.255.255"));
    assert_false(contains("172.16.0.0", 12, "172.32.0.0"));
    assert_true(contains("0.0.0.0", 0, "203.0.113.1"));
    assert_false(contains("0.0.0.0", 0, "::1"));
    assert_true(contains("::1", 128, "::1"));
    assert_false(contains("::1", 128, "::"));
}

static struct bytes path_of(const char *text, struct domain_path *path)
{
    uint8_t name[DOMAIN_MAX_NAME];
    return domain_to_path(domain_from_text(bytes_of_text(text), name), path);
}

TEST(path_has_the_labels_reversed_and_in_lower_case)
{
    struct domain_path path;
    assert_true(bytes_equal(path_of("WWW.Shop.test.", &path), BYTES("\4test\4shop\3www")));
}

TEST(paths_share_whole_labels_only)
{
    struct domain_path a;
    struct domain_path b;
    assert_int_equal(domain_paths_share(path_of("www.shop.test", &a), path_of("shoe.test", &b)), 5);
    assert_int_equal(domain_paths_share(path_of("www.shop.test", &a), path_of("shop.test", &b)), 10);
    assert_int_equal(domain_paths_share(path_of("test", &a), path_of("tests", &b)), 0);
}

TEST(names_keep_to_their_limits)
{
    uint8_t text[254];
    uint8_t name[DOMAIN_MAX_NAME];
    memset(text, 'a', sizeof text);
    assert_int_equal(domain_from_text(bytes_of(text, 64), name).length, 0);
    text[63] = text[127] = text[191] = '.';
    assert_int_equal(domain_from_text(bytes_of(text, 254), name).length, 0);
    struct bytes longest = domain_from_text(bytes_of(text, 253), name);
    assert_int_equal(longest.length, DOMAIN_MAX_NAME);
    assert_true(domain_is_valid(longest));

    const char *const refused[] = {"", ".", ".a", "a..b", "a.."};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_int_equal(domain_from_text(bytes_of_text(refused[i]), name).length, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_plain_digits_within_their_limit),
        cmocka_unit_test(endpoints_read_back_as_they_were_written),
        cmocka_unit_test(malformed_endpoints_are_refused),
        cmocka_unit_test(ranges_end_at_their_prefix_and_keep_to_their_family),
        cmocka_unit_test(path_has_the_labels_reversed_and_in_lower_case),
        cmocka_unit_test(paths_share_whole_labels_only),
        cmocka_unit_test(names_keep_to_their_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
