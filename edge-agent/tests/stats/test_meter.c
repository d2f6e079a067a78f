#include "../support/unit.h"
#include "base/unpack.h"
#include "stats/meter.h"
#include "stats/tail.h"
#include "stats/tops.h"

#include <stdio.h>
#include <stdlib.h>

#define ORGANIZATION BYTES("the organization")

enum {
    FIRST_MINUTE = 30000000
};

static struct {
    struct journals *journals;
    struct journal *journal;
    struct arena arena;
    Selvedge__Collect bookmark;
    struct usages *usages;
    struct top_table *tops;
} edge;

/* Tests change these between requests. */
static uint32_t zone[4];
static struct bytes target;
static struct ip_address client;
static struct request_outcome outcome;

static int start(__attribute__((unused)) void **state)
{
    static const struct http_request request;
    edge.journals = journals_create(1);
    edge.journal = journals_at(edge.journals, 0);
    edge.arena = arena_with_limit(512 << 20);
    selvedge__collect__init(&edge.bookmark);
    edge.usages = calloc(1, sizeof *edge.usages);
    edge.tops = calloc(1, sizeof *edge.tops);
    assert_true(edge.usages && edge.tops);
    edge.usages->journal = edge.tops->journal = edge.journal;
    edge.usages->minute = FIRST_MINUTE;
    zone[0] = 0;
    target = BYTES("/");
    client = (struct ip_address){4, {192, 0, 2, 1}};
    outcome = (struct request_outcome){
        .zone_id = (const uint8_t *)zone,
        .organization_id = ORGANIZATION.data,
        .request = &request,
        .target = &target,
        .client = &client,
        .status = 200,
    };
    return 0;
}

static int stop(__attribute__((unused)) void **state)
{
    free(edge.usages);
    free(edge.tops);
    journals_destroy(edge.journals);
    arena_clear(&edge.arena);
    return 0;
}

/* Takes all there is, and says that it is stored. */
static const Selvedge__Records *collect(void)
{
    Selvedge__Collected *reply = journals_collect(edge.journals, &edge.bookmark, &edge.arena);
    assert_false(reply->has_more);
    struct writer all = writer_on(arena_allocate(&edge.arena, 8 << 20), 8 << 20);
    for (size_t i = 0; i < reply->n_records; i++)
        write_bytes(&all, bytes_of(reply->records[i].data, reply->records[i].len));
    edge.bookmark.run = reply->run;
    edge.bookmark.n_positions = reply->n_positions;
    edge.bookmark.positions = reply->positions;
    journals_collect(edge.journals, &edge.bookmark, &edge.arena);
    bool lacked_room;
    Selvedge__Records *records = unpack(&selvedge__records__descriptor, writer_bytes(&all), &edge.arena, &lacked_room);
    assert_non_null(records);
    return records;
}

static uint64_t requests_in(const Selvedge__Records *records)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < records->n_usages; i++)
        sum += records->usages[i]->requests;
    return sum;
}

TEST(every_status_and_every_bucket_has_its_own_count)
{
    for (unsigned i = 0; i < 2 * ORIGIN_TIME_BUCKETS; i++) {
        unsigned next = i / 2 + i % 2; /* Each bucket's first microsecond, and the one before the next's. */
        uint64_t begins_at = UINT64_C(128) * (next < 4 ? next : (4 + next % 4) << (next / 4 - 1));
        outcome.origin_microseconds = next == ORIGIN_TIME_BUCKETS ? UINT64_MAX : i ? begins_at - i % 2 : 1;
        outcome.status = 200 + i;
        usages_add(edge.usages, &outcome);
    }
    usages_flush(edge.usages, FIRST_MINUTE);
    const Selvedge__Records *records = collect();
    uint64_t statuses[1000] = {0};
    uint64_t times[ORIGIN_TIME_BUCKETS] = {0};
    for (size_t i = 0; i < records->n_usages; i++) {
        const Selvedge__Usage *usage = records->usages[i];
        for (size_t at = 0; at < usage->n_statuses; at++)
            statuses[usage->statuses[at]->key] += usage->statuses[at]->count;
        for (size_t at = 0; at < usage->n_origin_times; at++)
            times[usage->origin_times[at]->key] += usage->origin_times[at]->count;
    }
    assert_int_equal(requests_in(records), 2 * ORIGIN_TIME_BUCKETS);
    for (unsigned i = 0; i < 2 * ORIGIN_TIME_BUCKETS; i++) {
        assert_int_equal(statuses[200 + i], 1);
        assert_int_equal(times[i / 2], 2);
    }
}

TEST(without_workers_minutes_merge_and_no_request_is_lost)
{
    enum {
        ZONES = 4000,
        MINUTES = 400
    };
    uint64_t sent = 0;
    for (uint32_t minute = 1; minute <= MINUTES; minute++) {
        for (zone[0] = 0; zone[0] < ZONES && (minute < 20 || minute % 20 == 0); zone[0]++, sent++)
            assert_non_null(usages_add(edge.usages, &outcome));
        usages_flush(edge.usages, FIRST_MINUTE + minute);
    }
    for (zone[0] = 0; outcome.status < 600; outcome.status++, sent++)
        usages_add(edge.usages, &outcome);
    const Selvedge__Records *early = collect();
    usages_flush(edge.usages, FIRST_MINUTE + MINUTES);
    const Selvedge__Records *late = collect();

    assert_int_equal(requests_in(early) + requests_in(late), sent);
    assert_int_equal(early->usages[0]->minute, FIRST_MINUTE);
    assert_int_equal(early->usages[0]->later_minutes, 0);
    assert_in_range(early->usages[early->n_usages - 1]->later_minutes, 1, 59);
    const Selvedge__Usage *held = late->usages[late->n_usages - 1];
    assert_true(held->later_minutes > 60);
    assert_int_equal(held->minute + held->later_minutes, FIRST_MINUTE + MINUTES);
    assert_int_equal(held->n_statuses, MAX_STATUSES + 1);
    assert_int_equal(held->statuses[MAX_STATUSES]->key, 0);
}

TEST(requests_that_have_no_room_anywhere_are_counted_as_lost)
{
    enum {
        ZONES = 100000
    };
    struct loop *loop = loop_create();
    struct meter *meter = meter_create((struct meter_setup){.loop = loop, .journal = edge.journal});
    for (zone[0] = 0; zone[0] < ZONES; zone[0]++)
        meter_count(meter, &outcome);
    uint64_t counted = requests_in(collect());
    while (journal_state(edge.journal, RECORD_USAGE).room == journal_state(edge.journal, RECORD_USAGE).size)
        loop_turn(loop);
    const Selvedge__Records *rest = collect();
    assert_int_equal(rest->n_lost_requests, 1);
    assert_int_equal(counted + requests_in(rest) + rest->lost_requests[0], ZONES);
    meter_destroy(meter);
    loop_destroy(loop);
}

static void ask(uint32_t number, const char *path)
{
    zone[0] = number;
    target = bytes_of_text(path);
    tops_add(edge.tops, usages_add(edge.usages, &outcome), &outcome);
}

TEST(a_flood_of_paths_hides_no_frequent_one_and_blames_no_bystander_and_spares_other_zones)
{
    for (unsigned i = 0; i < 40000; i++) {
        char rare[32];
        snprintf(rare, sizeof rare, "/%u", i);
        ask(0, i % 2 ? "/login?user=x" : rare);
        if (i % 400 == 0)
            ask(1, "/quiet");
    }
    tops_write_out(edge.tops);
    const Selvedge__Records *records = collect();
    const Selvedge__Tops *flooded = records->tops[0];
    assert_int_equal(flooded->n_paths, TOP_LIST_LENGTH);
    uint64_t logins = 0;
    for (size_t i = 0; i < flooded->n_paths; i++) {
        const Selvedge__Top *top = flooded->paths[i];
        if (bytes_equal(bytes_of(top->value.data, top->value.len), BYTES("/login")))
            logins += top->requests;
        else
            assert_int_equal(top->requests, 1);
    }
    assert_in_range(logins, 15000, 25000);
    assert_int_equal(records->tops[1]->paths[0]->requests, 100);
}

TEST(the_tail_keeps_its_pace_across_postings_and_tells_what_it_skipped_and_lapses)
{
    static struct watch_board board;
    static struct tail tail;
    tail = (struct tail){.journal = edge.journal, .board = &board};
    watches_post(&board, NULL, 0, 0);
    assert_false(tail_may_be_watched(&tail));

    Selvedge__Watch watch = SELVEDGE__WATCH__INIT;
    Selvedge__Watch malformed = SELVEDGE__WATCH__INIT;
    watch.id = 7;
    watch.organization_id = (ProtobufCBinaryData){ORGANIZATION.length, (uint8_t *)ORGANIZATION.data};
    for (int i = 0; i < 130; i++) {
        watches_post(&board, (Selvedge__Watch *[]){&malformed, &watch}, 2, 1000);
        tail_offer(&tail, &outcome, 1000);
    }
    tail_offer(&tail, &outcome, 1020);
    tail_offer(&tail, &outcome, 11000);
    assert_false(tail_may_be_watched(&tail));
    const Selvedge__Records *records = collect();
    assert_int_equal(records->n_lines, 101);
    assert_int_equal(records->lines[100]->watch_id, 7);
    assert_int_equal(records->lines[100]->skipped, 30);
}

#define COUNTING(test) cmocka_unit_test_setup_teardown(test, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        COUNTING(every_status_and_every_bucket_has_its_own_count),
        COUNTING(without_workers_minutes_merge_and_no_request_is_lost),
        COUNTING(requests_that_have_no_room_anywhere_are_counted_as_lost),
        COUNTING(a_flood_of_paths_hides_no_frequent_one_and_blames_no_bystander_and_spares_other_zones),
        COUNTING(the_tail_keeps_its_pace_across_postings_and_tells_what_it_skipped_and_lapses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
