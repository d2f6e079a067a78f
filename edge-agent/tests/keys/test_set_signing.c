/* What a keyholder signs for DNSSEC, and the table that it signs into. tests/edge verifies the signatures. */
#include "../support/sample_dnssec.h"
#include "../support/unit.h"
#include "base/record_types.h"
#include "keys/signatures.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

static struct keyholder holder;
static struct arena arena;
static uint64_t now;

static int set_up(void **state)
{
    (void)state;
    now = (uint64_t)time(NULL);
    arena = arena_with_limit(1 << 20);
    holder = sample_keyholder(sample_open_filled_store());
    sample_push(holder.store, sample_signed_zone(&arena));
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    key_cache_destroy(holder.cache);
    store_close(holder.store);
    arena_clear(&arena);
    return 0;
}

static bool signs(const char *zone_id, const char *text, uint16_t type, uint64_t when)
{
    uint8_t name[DOMAIN_MAX_NAME];
    bool is_signed = sample_sign_set(&holder, store_view_begin(holder.store), (const uint8_t *)zone_id,
                                     domain_from_text(bytes_of_text(text), name), type, when);
    store_view_end(holder.store);
    return is_signed;
}

static struct dns_subject subject_of(struct bytes name, uint16_t type)
{
    uint8_t packet[DNS_PLAIN_UDP_SIZE];
    uint8_t reply[DNS_EDNS_UDP_SIZE];
    struct dns_query query;
    struct dns_subject subject;
    assert_true(dns_parse_query(make_dnssec_query(name, type, packet), &query));
    dns_answer_query(store_view_begin(holder.store), &query, DNS_OVER_UDP, reply, &subject);
    store_view_end(holder.store);
    return subject;
}

TEST(it_signs_only_the_sets_that_the_edge_puts_together)
{
    static const struct {
        const char *name;
        uint16_t type;
        bool is_signed;
    } cases[] = {
        {"www.shop.test", TYPE_A, true},
        {"*.apps.shop.test", TYPE_AAAA, true},
        {"_acme-challenge.shop.test", TYPE_TXT, true},
        {"x.apps.shop.test", TYPE_A, false},
        {"ns.cut.shop.test", TYPE_A, false},
        {"b.a.deep.shop.test", TYPE_A, false},
        {"big.shop.test", TYPE_TXT, false},
        {"www.shop.test", TYPE_DS, false},
        {"_acme-challenge.www.shop.test", TYPE_TXT, false},
        {"test", TYPE_A, false},
        {"", TYPE_A, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(signs(SAMPLE_ZONE_ID, cases[i].name, cases[i].type, now), cases[i].is_signed);
    assert_false(signs("another zone id.", "www.shop.test", TYPE_A, now));

    Selvedge__Update *switched_off = sample_zone(&arena);
    sample_put_signing_key(&arena, switched_off, sample_ec_key());
    sample_push(holder.store, switched_off);
    assert_false(signs(SAMPLE_ZONE_ID, "www.shop.test", TYPE_A, now));
}

TEST(signature_is_replaced_when_it_has_aged_or_the_clock_has_gone_back)
{
    struct bytes www = BYTES("\3www\4shop\4test\0");
    uint64_t unusable[] = {now - SIGNATURE_USE, now + 3600};
    for (size_t i = 0; i < COUNT_OF(unusable); i++) {
        assert_true(signs(SAMPLE_ZONE_ID, "www.shop.test", TYPE_A, unusable[i]));
        assert_int_equal(subject_of(www, TYPE_A).unsigned_type, TYPE_A);
    }
    for (uint64_t later = 0; later < 2; later++) {
        assert_true(signs(SAMPLE_ZONE_ID, "www.shop.test", TYPE_A, now + later));
        assert_int_equal(subject_of(www, TYPE_A).valid_until, now + SIGNATURE_USE);
    }
}

TEST(flood_of_random_names_asks_for_no_signature)
{
    assert_true(signs(SAMPLE_ZONE_ID, "*.apps.shop.test", TYPE_A, now));
    static const char *const parents[] = {"shop.test", "apps.shop.test", "www.shop.test", "cut.shop.test"};
    for (unsigned number = 0; number < 1000; number++) {
        char text[DOMAIN_TEXT_SIZE];
        uint8_t name[DOMAIN_MAX_NAME];
        snprintf(text, sizeof text, "n%u.%s", number, parents[number % COUNT_OF(parents)]);
        assert_int_equal(subject_of(domain_from_text(bytes_of_text(text), name), TYPE_A).unsigned_type, 0);
    }
}

TEST(full_table_gives_up_its_oldest_and_never_a_wrong_signature)
{
    enum {
        BATCH = 50000,
        BATCHES = 8
    };
    struct made_signature signature = {0};
    for (uint64_t number = 0; number < BATCHES * BATCH; number++) {
        signature.made_at = now + number / BATCH;
        memcpy(signature.bytes, &number, sizeof number);
        signatures_keep(&(struct signed_subject){.owner = number}, &signature);
    }
    size_t kept[BATCHES] = {0};
    for (uint64_t number = 0; number < BATCHES * BATCH; number++) {
        if (signatures_find(&(struct signed_subject){.owner = number}, now, &signature)) {
            assert_memory_equal(signature.bytes, &number, sizeof number);
            kept[number / BATCH]++;
        }
    }
    assert_in_range(kept[0], 0, BATCH / 2);
    assert_in_range(kept[BATCHES - 1], BATCH - 50, BATCH);
}

TEST(reader_cannot_make_the_table_writable)
{
    signatures_stop_writing();
    FILE *maps = fopen("/proc/self/maps", "r");
    size_t mappings = 0;
    for (char line[512]; fgets(line, sizeof line, maps);) {
        void *start;
        if (strstr(line, "memfd:signatures") && sscanf(line, "%p", &start) == 1) {
            assert_int_not_equal(mprotect(start, 1, PROT_READ | PROT_WRITE), 0);
            bool heeds_advice = madvise(start, 1, -1) != 0; /* qemu agrees to any, and does nothing. */
            assert_false(heeds_advice && madvise(start, 1, MADV_REMOVE) == 0);
            mappings++;
        }
    }
    fclose(maps);
    assert_int_equal(mappings, 1);
}

#define WITH_STORE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_STORE(it_signs_only_the_sets_that_the_edge_puts_together),
        WITH_STORE(signature_is_replaced_when_it_has_aged_or_the_clock_has_gone_back),
        WITH_STORE(flood_of_random_names_asks_for_no_signature),
        WITH_STORE(full_table_gives_up_its_oldest_and_never_a_wrong_signature),
        WITH_STORE(reader_cannot_make_the_table_writable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
