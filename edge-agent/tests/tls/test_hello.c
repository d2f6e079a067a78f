#include "../support/unit.h"
#include "tls/hello.h"
#include "tls/suites.h"

#define ECDSA_AES_128 "\xc0\x2b"
#define RSA_AES_128 "\xc0\x2f"
#define EVERY_SCHEME BYTES("\0\x08\x04\x03\x05\x03\x08\x04\x04\x01")

static bool names(struct bytes extension, const char *host)
{
    uint8_t room[DOMAIN_TEXT_SIZE];
    return bytes_equal(hello_host(&(struct hello){.server_name = extension}, room), bytes_of_text(host));
}

TEST(the_host_is_read_in_lower_case_without_a_final_dot)
{
    assert_true(names(BYTES("\0\11\0\0\6a.test"), "a.test"));
    assert_true(names(BYTES("\0\12\0\0\7A.Test."), "a.test"));
}

TEST(anything_but_one_valid_host_names_none)
{
    const struct bytes extensions[] = {
        {0},
        BYTES("\0\0"),
        BYTES("\0\3\0\0\0"),
        BYTES("\0\4\0\0\1."),
        BYTES("\0\11\1\0\6a.test"),
        BYTES("\0\11\0\0\7a.test"),
        BYTES("\0\12\0\0\6a.test"),
        BYTES("\0\11\0\0\6a\0test"),
        BYTES("\0\11\0\0\6*.test"),
        BYTES("\0\11\0\0\6a..tst"),
        BYTES("\0\10\0\0\1a\0\0\1b"),
    };
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        assert_true(names(extensions[i], ""));
}

TEST(tls_1_3_is_found_among_other_versions)
{
    assert_true(hello_offers_tls_1_3(&(struct hello){.versions = BYTES("\6\x7a\x7a\3\4\3\3")}));
    assert_false(hello_offers_tls_1_3(&(struct hello){.versions = BYTES("\4\3\3\4\3")}));
    assert_false(hello_offers_tls_1_3(&(struct hello){0}));
}

TEST(in_tls_1_3_the_schemes_alone_decide)
{
    struct hello hello = {.signature_schemes = EVERY_SCHEME, .groups = BYTES("\0\2\0\x1d")};
    assert_int_equal(hello_key_types_in_tls_1_3(&hello), KEY_TYPES_ECDSA | KEY_TYPE_RSA);
    hello.signature_schemes = BYTES("\0\4\x05\x03\x04\x01");
    assert_int_equal(hello_key_types_in_tls_1_3(&hello), KEY_TYPE_P384);
}

TEST(in_tls_1_2_suites_curves_and_schemes_must_all_fit)
{
    struct hello hello = {.suites = BYTES(ECDSA_AES_128 RSA_AES_128), .signature_schemes = EVERY_SCHEME};
    assert_int_equal(hello_key_types_in_tls_1_2(&hello, ALL_SUITES), KEY_TYPES_ECDSA | KEY_TYPE_RSA);
    assert_int_equal(hello_key_types_in_tls_1_2(&hello, suite_bit(0xc02f) | suite_bit(0xcca9)), KEY_TYPE_RSA);
    hello.groups = BYTES("\0\4\0\x1d\0\x17");
    assert_int_equal(hello_key_types_in_tls_1_2(&hello, ALL_SUITES), KEY_TYPE_P256 | KEY_TYPE_RSA);
    hello.signature_schemes = BYTES("\0\4\x05\x03\x02\x01");
    assert_int_equal(hello_key_types_in_tls_1_2(&hello, ALL_SUITES), KEY_TYPE_P256);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_host_is_read_in_lower_case_without_a_final_dot),
        cmocka_unit_test(anything_but_one_valid_host_names_none),
        cmocka_unit_test(tls_1_3_is_found_among_other_versions),
        cmocka_unit_test(in_tls_1_3_the_schemes_alone_decide),
        cmocka_unit_test(in_tls_1_2_suites_curves_and_schemes_must_all_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
