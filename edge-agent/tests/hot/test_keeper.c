#include "../support/sample_dnssec.h"
#include "../support/unit.h"
#include "base/record_types.h"
#include "hot/keeper.h"
#include "keys/signatures.h"
#include "packet/path.h"
#include "peers/verdicts.h"

#include <time.h>

#define WWW BYTES("\3www\4shop\4test\0")

static struct hot_keeper keeper;
static struct hot_moment now;

static void pass_turns(size_t count)
{
    while (count--) {
        now.nanoseconds += HOT_TURN_MS * UINT64_C(1000000);
        hot_keeper_turn(&keeper, now);
    }
}

static struct hot_question propose(struct bytes name, uint16_t type)
{
    struct hot_question question = {name, type, false};
    nominate(keeper.nominations, &question, HOT_FIRM);
    pass_turns(1);
    return question;
}

static bool is_hot_at(const struct hot_question *question, uint64_t nanoseconds)
{
    const struct hot_answer *answer = hot_table_read(&keeper.table, hot_table_find(&keeper.table, question));
    return answer && hot_is_current(keeper.table.plan, answer, nanoseconds);
}

/* As XDP does. */
static void hit(const struct hot_question *question, size_t stripe)
{
    struct hot_place place = hot_table_find(&keeper.table, question);
    keeper.table.hits[stripe * keeper.table.set_count + place.set].ways[place.way]++;
}

static Selvedge__PacketReport report_of(const struct query_counts *counts, struct arena *arena)
{
    Selvedge__PacketReport report = SELVEDGE__PACKET_REPORT__INIT;
    assert_true(query_counts_report(counts, true, &report, arena));
    return report;
}

TEST(answer_stays_while_it_is_used_and_no_hit_is_lost)
{
    struct hot_question used = propose(WWW, TYPE_A);
    propose(WWW, TYPE_AAAA);
    assert_int_equal(keeper.answer_count, 2);
    for (size_t sweep = 0; sweep < HOT_STRIPES; sweep++) {
        assert_true(is_hot_at(&used, now.nanoseconds));
        hit(&used, sweep);
        pass_turns(HOT_TURNS_PER_SWEEP);
    }
    assert_int_equal(keeper.answer_count, 1);
    assert_false(is_hot_at(&used, now.nanoseconds + (uint64_t)HOT_LEASE_SECONDS * NANOSECONDS_PER_SECOND));
    pass_turns(2 * HOT_TURNS_PER_SWEEP);
    assert_int_equal(keeper.answer_count, 0);

    struct arena arena = arena_with_limit(1 << 20);
    Selvedge__PacketReport report = report_of(keeper.counts, &arena);
    assert_int_equal(report.n_zones, 1);
    assert_memory_equal(report.zones[0]->zone_id.data, SAMPLE_ZONE_ID, STORE_ID_SIZE);
    assert_int_equal(report.zones[0]->by_xdp, HOT_STRIPES);
    arena_clear(&arena);
}

TEST(control_takes_nothing_on_a_servers_word)
{
    propose(BYTES(""), TYPE_A);
    propose(BYTES("\3www\77shop"), TYPE_A);
    propose(BYTES("\3www\4shop\4test\0more"), TYPE_A);
    propose(BYTES("\7unknown\4test\0"), TYPE_A);
    propose(WWW, TYPE_AXFR);
    propose(WWW, TYPE_OPT);
    assert_int_equal(keeper.answer_count, 0);

    propose(BYTES("\3WWW\4shop\4test\0"), TYPE_A);
    struct hot_question real = {WWW, TYPE_A, false};
    for (int label = 'd'; label < 'z'; label++) {
        char name[] = "\1?\4shop\4test";
        name[1] = (char)label;
        propose(bytes_of(name, sizeof name), TYPE_A);
    }
    assert_true(is_hot_at(&real, now.nanoseconds));
}

TEST(answers_end_at_the_next_turn_after_a_verdict_changes)
{
    assert_true(verdicts_create("own"));
    struct hot_question question = propose(WWW, TYPE_A);
    const struct hot_answer made = *hot_table_read(&keeper.table, hot_table_find(&keeper.table, &question));
    pass_turns(1);
    assert_true(hot_is_current(keeper.table.plan, &made, now.nanoseconds));
    verdict_set(0, BYTES("other"), PEER_DEAD);
    pass_turns(1);
    assert_false(hot_is_current(keeper.table.plan, &made, now.nanoseconds));
}

TEST(signed_answer_ends_before_its_signature_is_replaced)
{
    struct arena arena = arena_with_limit(1 << 20);
    struct keyholder holder = sample_keyholder(sample_open_filled_store());
    sample_push(holder.store, sample_signed_zone(&arena));
    const struct store_view *view = store_view_begin(holder.store);
    struct hot_question question = {WWW, TYPE_A, true};
    struct hot_draft draft;
    uint64_t made_at = (uint64_t)time(NULL);
    struct hot_moment late = {.seconds = made_at + SIGNATURE_USE - 10};

    assert_false(hot_make(view, keeper.table.plan, keeper.floods, &question, late, &draft));
    assert_true(sample_sign_set(&holder, view, (const uint8_t *)SAMPLE_ZONE_ID, WWW, TYPE_A, made_at));
    assert_true(hot_make(view, keeper.table.plan, keeper.floods, &question, late, &draft));
    assert_int_equal(draft.answer.expires_at, UINT64_C(9) * NANOSECONDS_PER_SECOND);

    store_view_end(holder.store);
    key_cache_destroy(holder.cache);
    store_close(holder.store);
    arena_clear(&arena);
}

TEST(questions_that_differ_in_one_bit_of_the_name_and_one_of_the_terms_hash_apart)
{
    const uint64_t name = 0;
    for (int bit = 8; bit < 32; bit++) {
        const uint64_t other = (uint64_t)1 << bit;
        const struct hot_plan *plan = keeper.table.plan;
        assert_int_not_equal(hot_hash(plan, &name, 8), hot_hash(plan, &other, 8 | 1U << bit));
    }
}

TEST(zones_beyond_the_limit_count_in_the_totals)
{
    struct query_counts *counts = query_counts_create();
    for (uint64_t zone[2] = {0}; zone[0] < COUNTED_ZONES + 10; zone[0]++)
        query_counts_add(counts, (const uint8_t *)zone, QUERY_BY_SOCKET, 3);
    struct arena arena = arena_with_limit(64 << 20);
    Selvedge__PacketReport report = report_of(counts, &arena);
    assert_int_equal(report.n_zones, COUNTED_ZONES);
    assert_int_equal(report.socket_answers, 3 * (COUNTED_ZONES + 10));
    arena_clear(&arena);
    query_counts_unmap(counts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answer_stays_while_it_is_used_and_no_hit_is_lost),
        cmocka_unit_test(control_takes_nothing_on_a_servers_word),
        cmocka_unit_test(answers_end_at_the_next_turn_after_a_verdict_changes),
        cmocka_unit_test(signed_answer_ends_before_its_signature_is_replaced),
        cmocka_unit_test(questions_that_differ_in_one_bit_of_the_name_and_one_of_the_terms_hash_apart),
        cmocka_unit_test(zones_beyond_the_limit_count_in_the_totals),
    };
    static struct flood_plan plan;
    static const struct floods floods = {.plan = &plan};
    keeper = (struct hot_keeper){
        .store = sample_open_filled_store(),
        .floods = &floods,
        .nominations = nominations_create(),
        .counts = query_counts_create(),
    };
    REQUIRE(hot_table_map(&keeper.table, &(struct packet_path){0}, HOT_WAYS) && hot_keeper_open(&keeper));
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    store_close(keeper.store);
    return failures;
}
