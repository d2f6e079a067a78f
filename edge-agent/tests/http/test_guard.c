#include "expect.h"
#include "http/origin/guard.h"

static struct ip_range range(const char *text, uint8_t prefix_length)
{
    struct ip_range parsed = {.prefix_length = prefix_length};
    assert_true(ip_address_parse(text, &parsed.address));
    return parsed;
}

/* `addresses` are separated by spaces. */
static void expect_verdict(bool is_allowed, const struct store_origin_policy *policy, uint16_t port,
                           const char *addresses)
{
    while (*addresses) {
        char text[INET6_ADDRSTRLEN] = {0};
        size_t length = strcspn(addresses, " ");
        memcpy(text, addresses, length);
        addresses += length + (addresses[length] == ' ');
        struct ip_address address = range(text, 0).address;
        if (origin_is_allowed(policy, &address, port) != is_allowed)
            fail_msg("%s port %u should be %s", text, port, is_allowed ? "allowed" : "refused");
    }
}

static const struct store_origin_policy no_policy;

static void test_only_global_unicast_is_allowed_by_default(void **state)
{
    (void)state;
    expect_verdict(true, &no_policy, 80,
                   "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 198.20.0.0 "
                   "223.255.255.255 2001:200:: 2a00::1");
    expect_verdict(false, &no_policy, 80,
                   "0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.255.0.1 169.254.1.1 172.16.0.0 "
                   "172.31.255.255 192.0.0.8 192.0.2.1 192.88.99.1 192.168.1.1 198.19.0.1 198.51.100.1 203.0.113.1 "
                   "224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 100::1 fc00::1 fd00::1 fe80::1 fec0::1 ff02::1 "
                   "2001:db8::1 3fff::1 5f00::1");
}

static void test_ipv4_cannot_hide_inside_ipv6(void **state)
{
    (void)state;
    expect_verdict(
        false, &no_policy, 80,
        "::ffff:127.0.0.1 ::ffff:0.0.0.0 ::127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::11.0.0.1 "
        "2002:7f00:1:: 2002:b00:1:: 2001:0:b00:1::");
    expect_verdict(true, &no_policy, 80, "::ffff:11.0.0.1 64:ff9b::11.0.0.1");
}

static void test_own_addresses_are_refused_in_every_guise(void **state)
{
    (void)state;
    struct ip_range own[] = {range("11.0.0.0", 24), range("2a00::", 64)};
    struct store_origin_policy policy = {.own_ranges = {own, COUNT_OF(own)}};
    expect_verdict(false, &policy, 80, "11.0.0.1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1 2a00::1");
    expect_verdict(true, &policy, 80, "11.0.1.1 2a00:0:0:1::1");
}

static void test_allowed_range_opens_only_itself(void **state)
{
    (void)state;
    struct ip_range platform = range("10.1.0.0", 16);
    struct ip_range organization = range("::", 0);
    struct store_origin_policy policy = {.platform_allowed = {&platform, 1},
                                         .organization_allowed = {&organization, 1}};
    expect_verdict(true, &policy, 80, "10.1.2.3 ::ffff:10.1.2.3 fd00::1");
    expect_verdict(false, &policy, 80, "10.2.0.0 ::ffff:10.2.0.0");
}

static void test_nothing_opens_a_reserved_port_of_our_own(void **state)
{
    (void)state;
    struct ip_range own = range("127.0.0.0", 8);
    struct ip_range everything[] = {range("0.0.0.0", 0), range("::", 0)};
    struct store_origin_policy policy = {
        .own_ranges = {&own, 1},
        .platform_allowed = {everything, COUNT_OF(everything)},
        .reserved_ports = BYTES("\x00\x35\x1f\x40"),
    };
    expect_verdict(false, &policy, 8000, "127.0.0.2 ::ffff:127.0.0.1 64:ff9b::127.0.0.1 2002:7f00:1:: 0.0.0.0 ::");
    expect_verdict(true, &policy, 8000, "10.0.0.1");
    expect_verdict(true, &policy, 0x351f, "127.0.0.1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_global_unicast_is_allowed_by_default),
        cmocka_unit_test(test_ipv4_cannot_hide_inside_ipv6),
        cmocka_unit_test(test_own_addresses_are_refused_in_every_guise),
        cmocka_unit_test(test_allowed_range_opens_only_itself),
        cmocka_unit_test(test_nothing_opens_a_reserved_port_of_our_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
