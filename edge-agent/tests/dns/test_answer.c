#include "../support/asking.h"
#include "../support/sample.h"
#include "../support/unit.h"
#include "base/record_types.h"

#define HEADER(questions, answers, additionals) "id\0\0\0" questions "\0" answers "\0\0\0" additionals
#define QUESTION "\3www\4shop\4test\0\0\1\0\1"
#define OPT(version, length) "\0\0\x29\4\0\0" version "\0\0\0" length

static const struct store_view *view;

static struct verdict ask_for(const char *text, uint16_t type, bool with_edns)
{
    uint8_t name[DOMAIN_MAX_NAME];
    uint8_t buffer[DNS_PLAIN_UDP_SIZE];
    return ask(view, make_query(domain_from_text(bytes_of_text(text), name), type, with_edns, buffer), DNS_OVER_UDP);
}

TEST(each_kind_of_name_gets_its_kind_of_reply)
{
    static const struct {
        const char *name;
        uint16_t type;
        struct verdict verdict;
    } cases[] = {
        {"www.shop.test", TYPE_AAAA, {DNS_NOERROR, DNS_AUTHORITATIVE, {1, 0, 0}}},
        {"alias.shop.test", TYPE_A, {DNS_NOERROR, DNS_AUTHORITATIVE, {2, 0, 0}}},
        {"alias.shop.test", TYPE_MX, {DNS_NOERROR, DNS_AUTHORITATIVE, {1, 1, 0}}},
        {"loop.shop.test", TYPE_A, {DNS_NOERROR, DNS_AUTHORITATIVE, {1, 0, 0}}},
        {"a.deep.shop.test", TYPE_A, {DNS_NOERROR, DNS_AUTHORITATIVE, {0, 1, 0}}},
        {"b.deep.shop.test", TYPE_A, {DNS_NXDOMAIN, DNS_AUTHORITATIVE, {0, 1, 0}}},
        {"y.x.apps.shop.test", TYPE_A, {DNS_NOERROR, DNS_AUTHORITATIVE, {1, 0, 0}}},
        {"x.*.apps.shop.test", TYPE_A, {DNS_NXDOMAIN, DNS_AUTHORITATIVE, {0, 1, 0}}},
        {"ns.cut.shop.test", TYPE_A, {DNS_NOERROR, 0, {0, 1, 2}}},
        {"cut.shop.test", TYPE_DS, {DNS_NOERROR, DNS_AUTHORITATIVE, {0, 1, 0}}},
        {"big.shop.test", TYPE_TXT, {DNS_NOERROR, DNS_AUTHORITATIVE | DNS_TRUNCATED, {0, 0, 0}}},
        {"test", TYPE_SOA, {DNS_REFUSED, 0, {0, 0, 0}}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct verdict verdict = ask_for(cases[i].name, cases[i].type, false);
        assert_int_equal(verdict.flags, DNS_RESPONSE | cases[i].verdict.flags | cases[i].verdict.rcode);
        assert_memory_equal(verdict.counts, cases[i].verdict.counts, sizeof verdict.counts);
    }
}

TEST(faulty_queries_get_the_right_code_and_an_opt_record_if_they_had_one)
{
    const struct {
        struct bytes packet;
        int rcode;
        int additionals;
    } cases[] = {
        {BYTES(HEADER("\0", "\0", "\0")), DNS_FORMERR, 0},
        {BYTES(HEADER("\2", "\0", "\0") QUESTION QUESTION), DNS_FORMERR, 0},
        {BYTES(HEADER("\1", "\0", "\0") "\xc0\x0c\0\1\0\1"), DNS_FORMERR, 0},
        {BYTES(HEADER("\1", "\0", "\1") QUESTION), DNS_FORMERR, 0},
        {BYTES(HEADER("\1", "\0", "\2") QUESTION OPT("\0", "\0") OPT("\0", "\0")), DNS_FORMERR, 1},
        {BYTES(HEADER("\1", "\1", "\0") QUESTION OPT("\0", "\0")), DNS_FORMERR, 1},
        {BYTES(HEADER("\1", "\0", "\1") QUESTION "\1x" OPT("\0", "\0")), DNS_FORMERR, 1},
        {BYTES(HEADER("\1", "\0", "\1") QUESTION OPT("\0", "\4") "\0\x0a\0\x08"), DNS_FORMERR, 1},
        {BYTES(HEADER("\1", "\0", "\1") QUESTION OPT("\1", "\0")), DNS_BADVERS, 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct verdict verdict = ask(view, cases[i].packet, DNS_OVER_UDP);
        assert_int_equal(verdict.rcode, cases[i].rcode);
        assert_int_equal(verdict.counts[DNS_ADDITIONAL], cases[i].additionals);
    }
}

TEST(query_cut_anywhere_is_never_answered)
{
    struct bytes whole = BYTES(HEADER("\1", "\0", "\1") QUESTION OPT("\0", "\0"));
    assert_int_equal(ask(view, whole, DNS_OVER_UDP).rcode, DNS_NOERROR);
    for (size_t length = 0; length < whole.length; length++)
        assert_int_equal(ask(view, bytes_of(whole.data, length), DNS_OVER_UDP).rcode,
                         length < DNS_HEADER_SIZE ? NO_REPLY : DNS_FORMERR);
}

TEST(edns_makes_room_for_a_longer_reply)
{
    assert_int_equal(ask_for("big.shop.test", TYPE_TXT, true).counts[DNS_ANSWER], 40);
}

TEST(unreadable_store_means_servfail)
{
    assert_int_equal(ask(NULL, BYTES(HEADER("\1", "\0", "\0") QUESTION), DNS_OVER_UDP).rcode, DNS_SERVFAIL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_name_gets_its_kind_of_reply),
        cmocka_unit_test(faulty_queries_get_the_right_code_and_an_opt_record_if_they_had_one),
        cmocka_unit_test(query_cut_anywhere_is_never_answered),
        cmocka_unit_test(edns_makes_room_for_a_longer_reply),
        cmocka_unit_test(unreadable_store_means_servfail),
    };
    struct store *store = sample_open_filled_store();
    view = store_view_begin(store);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    store_close(store);
    return failures;
}
