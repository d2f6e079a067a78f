#include "../support/unit.h"
#include "base/unpack.h"
#include "stats/events.h"
#include "stats/tallies.h"
#include "store/format.h"

#include <stdlib.h>

#define RULE_ID BYTES("rule of the test")

static struct {
    struct loop *loop;
    struct journals *journals;
    struct journal *journal;
    struct recorder *recorder;
    struct arena arena;
    Selvedge__Collect bookmark;
} edge;

static struct http_field fields[] = {
    {.name = {(const uint8_t *)"User-Agent", 10}, .value = {(const uint8_t *)"a\0\xff", 3}, .kind = FIELD_OTHER},
    {.name = {(const uint8_t *)"Cookie", 6}, .value = {(const uint8_t *)"id=s3", 5}, .kind = FIELD_OTHER},
};
static struct http_request request;

static int start(__attribute__((unused)) void **state)
{
    request = (struct http_request){
        .method = BYTES("POST"),
        .scheme = BYTES("https"),
        .host = BYTES("shop.test"),
        .target = BYTES("/cart?token=s3&n=1"),
        .fields = {.items = fields, .count = COUNT_OF(fields)},
        .body = {.follows = true, .has_length = true, .length = 42},
        .ray = BYTES("0123456789abcdef-edge"),
    };
    edge.loop = loop_create();
    edge.journals = journals_create(1);
    edge.journal = journals_at(edge.journals, 0);
    edge.recorder = recorder_create(edge.loop, edge.journal);
    edge.arena = arena_with_limit(256 << 20);
    selvedge__collect__init(&edge.bookmark);
    return 0;
}

static int stop(__attribute__((unused)) void **state)
{
    recorder_destroy(edge.recorder);
    journals_destroy(edge.journals);
    loop_destroy(edge.loop);
    arena_clear(&edge.arena);
    return 0;
}

static struct visit visit_of(uint8_t zone, uint8_t client)
{
    static uint8_t ids[256][RECORD_ID_SIZE];
    ids[zone][0] = zone;
    return (struct visit){
        .zone_id = ids[zone],
        .organization_id = (const uint8_t *)"the organization",
        .request = &request,
        .client = {4, {192, 0, 2, client}},
        .country = BYTES("PT"),
        .continent = BYTES("EU"),
        .as_number = 64496,
        .version = BYTES("HTTP/2"),
    };
}

static void block(uint8_t zone, uint8_t client, size_t times)
{
    struct visit visit = visit_of(zone, client);
    struct verdict verdict = {
        .source = SELVEDGE__VERDICT__SOURCE__CUSTOM_RULE, .action = SELVEDGE__ACTION__BLOCK, .rule_id = RULE_ID};
    while (times--)
        record_verdict(edge.recorder, &visit, &verdict);
}

/* With `is_stored`, the next collection says so. */
static Selvedge__Records *collect(bool is_stored)
{
    Selvedge__Collected *reply = journals_collect(edge.journals, &edge.bookmark, &edge.arena);
    struct writer all = writer_on(arena_allocate(&edge.arena, 8 << 20), 8 << 20);
    for (size_t i = 0; i < reply->n_records; i++)
        write_bytes(&all, bytes_of_field(reply->records[i]));
    if (is_stored) {
        edge.bookmark.run = reply->run;
        edge.bookmark.n_positions = reply->n_positions;
        edge.bookmark.positions = reply->positions;
    }
    bool lacked_room;
    Selvedge__Records *records = unpack(&selvedge__records__descriptor, writer_bytes(&all), &edge.arena, &lacked_room);
    assert_non_null(records);
    return records;
}

static Selvedge__Records *collect_with_tallies(void)
{
    while (!journal_state(edge.journal, RECORD_TALLY).written)
        loop_turn(edge.loop);
    return collect(true);
}

static size_t count_events(const Selvedge__Records *records, uint8_t zone, uint8_t client)
{
    size_t count = 0;
    for (size_t i = 0; i < records->n_events; i++) {
        const Selvedge__Event *event = records->events[i];
        count += event->zone_id.data[0] == zone && event->visit->client_address.data[3] == client;
    }
    return count;
}

static void expect(ProtobufCBinaryData field, struct bytes expected)
{
    assert_int_equal(field.len, expected.length);
    assert_memory_equal(field.data, expected.data, field.len);
}

TEST(an_event_has_the_request_and_the_verdict_and_each_rule_one_hit)
{
    struct match matches[] = {
        {.rule_id = BYTES("one managed rule"), .field = BYTES("ARGS:n"), .text = BYTES("1"), .score = 5},
        {.rule_id = BYTES("one managed rule"), .field = BYTES("ARGS:token"), .text = BYTES("s3"), .score = 5},
    };
    struct visit visit = visit_of(1, 1);
    struct verdict verdict = {
        .source = SELVEDGE__VERDICT__SOURCE__MANAGED_RULE,
        .action = SELVEDGE__ACTION__CHALLENGE,
        .ruleset_id = BYTES("the managed set!"),
        .rule_id = RULE_ID,
        .executor_id = BYTES("the execute rule"),
        .matches = matches,
        .match_count = 2,
        .score = 10,
        .threshold = 7,
        .passage = SELVEDGE__VERDICT__PASSAGE__BY_TOKEN,
    };
    record_verdict(edge.recorder, &visit, &verdict);
    Selvedge__Records *records = collect_with_tallies();

    assert_int_equal(records->n_events, 1);
    const Selvedge__Visit *seen = records->events[0]->visit;
    expect(seen->target, BYTES("/cart?token=MASKED&n=1"));
    expect(seen->ray, request.ray);
    expect(seen->host, request.host);
    expect(seen->method, request.method);
    assert_int_equal(seen->n_headers, 1);
    expect(seen->headers[0]->value, fields[0].value);
    assert_string_equal(seen->country, "PT");
    assert_string_equal(seen->version, "HTTP/2");
    assert_true(seen->is_secure && seen->as_number == 64496);
    const Selvedge__Verdict *told = records->events[0]->verdict;
    assert_true(told->source == verdict.source && told->action == verdict.action && told->passage == verdict.passage);
    assert_true(told->score == 10 && told->threshold == 7 && told->matches[1]->score == 5);
    expect(told->ruleset_id, verdict.ruleset_id);
    expect(told->executor_id, verdict.executor_id);
    expect(told->matches[1]->field, BYTES("ARGS:token"));
    expect(told->matches[1]->text, MASK);
    assert_int_equal(records->n_tallies, 2);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(records->tallies[i]->hits, 1);
        assert_int_equal(records->tallies[i]->verdicts,
                         bytes_equal(bytes_of_field(records->tallies[i]->rule_id), RULE_ID));
    }
}

TEST(records_are_given_until_they_are_stored_and_never_after)
{
    block(1, 1, 2);
    assert_int_equal(collect(false)->n_events, 2);
    block(1, 1, 1);
    assert_int_equal(collect(true)->n_events, 3);
    block(1, 1, 1);
    assert_int_equal(collect(false)->n_events, 1);
    /* A bookmark from another run of the edge releases nothing. */
    edge.bookmark.positions[RECORD_EVENT] = journal_state(edge.journal, RECORD_EVENT).written;
    edge.bookmark.run.data = (uint8_t *)"an earlier start";
    assert_int_equal(collect(true)->n_events, 1);
    assert_int_equal(collect(true)->n_events, 0);
}

TEST(a_flood_is_counted_exactly_and_hides_no_other_visitor_or_zone)
{
    block(1, 66, 100000);
    block(1, 1, 2);
    block(2, 66, 500);
    Selvedge__Records *records = collect_with_tallies();
    assert_int_equal(count_events(records, 1, 1), 2);
    assert_int_equal(count_events(records, 2, 66), 500);
    uint64_t hits = 0;
    uint64_t dropped = 0;
    for (size_t i = 0; i < records->n_tallies; i++) {
        hits += records->tallies[i]->hits;
        dropped += records->tallies[i]->dropped;
    }
    assert_int_equal(hits, 100502);
    assert_int_equal(dropped, hits - records->n_events);
    assert_in_range(count_events(records, 1, 66), 1000, 2000);
}

TEST(zones_that_flood_an_uncollected_ring_leave_room_for_another)
{
    static uint8_t long_target[3000] = "/";
    memset(long_target + 1, 'a', sizeof long_target - 1);
    request.target = bytes_of(long_target, sizeof long_target);
    for (uint8_t zone = 1; zone <= 8; zone++)
        for (int client = 0; client < 256; client++)
            block(zone, (uint8_t)client, 8);
    block(9, 1, 10);
    assert_int_equal(count_events(collect(true), 9, 1), 10);
}

TEST(a_ring_wraps_around_with_its_records_whole)
{
    for (uint8_t round = 1; journal_state(edge.journal, RECORD_EVENT).written < 9 << 20; round++) {
        for (uint8_t zone = 0; zone < 4; zone++)
            block((uint8_t)(4 * round + zone), 1, 900);
        assert_int_equal(collect(true)->n_events, 3600);
    }
}

TEST(hits_that_have_no_room_anywhere_are_counted_as_lost)
{
    struct tallies *tallies = calloc(1, sizeof *tallies);
    struct tally tally = {.hits = 1};
    for (; tally.key.minute < 60000; tally.key.minute++)
        tallies_add(tallies, edge.journal, &tally);
    uint64_t counted = 0;
    uint64_t lost = 0;
    for (int round = 0; round < 4; round++) {
        Selvedge__Records *records = collect(true);
        counted += records->n_tallies;
        lost += records->n_lost_hits ? records->lost_hits[0] : 0;
        tallies_flush(tallies, edge.journal);
    }
    assert_true(lost > 0);
    assert_int_equal(counted + lost, 60000);
    free(tallies);
}

TEST(samples_are_few_and_masked_and_say_what_they_lack)
{
    struct visit visit = visit_of(1, 1);
    for (int i = 0; i < 1000; i++)
        if (recorder_wants_sample(edge.recorder, visit.zone_id))
            record_sample(edge.recorder, &visit);
    assert_true(recorder_wants_sample(edge.recorder, visit_of(2, 1).zone_id));
    record_sample(edge.recorder, &visit);

    Selvedge__Records *records = collect(true);
    assert_int_equal(records->n_samples, 101);
    assert_int_equal(records->samples[100]->visit->weight, 900);
    const Selvedge__Visit *sample = records->samples[0]->visit;
    assert_true(sample->lacks_body && sample->weight == 1);
    assert_string_equal(sample->continent, "EU");
    assert_int_equal(sample->n_headers, 3);
    expect(sample->headers[1]->value, BYTES("id=MASKED"));
    expect(sample->headers[2]->value, BYTES("42"));
    assert_int_equal(sample->n_masked, 2);
    expect(sample->masked[0], BYTES("?"));
    expect(sample->masked[1], BYTES("cookie"));
}

#define RECORDING(test) cmocka_unit_test_setup_teardown(test, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        RECORDING(an_event_has_the_request_and_the_verdict_and_each_rule_one_hit),
        RECORDING(records_are_given_until_they_are_stored_and_never_after),
        RECORDING(a_flood_is_counted_exactly_and_hides_no_other_visitor_or_zone),
        RECORDING(zones_that_flood_an_uncollected_ring_leave_room_for_another),
        RECORDING(a_ring_wraps_around_with_its_records_whole),
        RECORDING(hits_that_have_no_room_anywhere_are_counted_as_lost),
        RECORDING(samples_are_few_and_masked_and_say_what_they_lack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
