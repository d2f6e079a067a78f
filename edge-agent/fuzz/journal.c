/*
 * Whatever a server writes into its journal, control stays within it. And whatever a visitor sends, a record is a
 * message that holds no credential's value, and the access log gains one line of plain text.
 */
#include "stats/journal.h"
#include "access_log/json.h"
#include "base/reader.h"
#include "base/unpack.h"
#include "rules/credentials.h"
#include "seeding.h"
#include "stats/lines.h"
#include "stats/records.h"

#include <assert.h>

/* Inputs that hold it themselves are passed over. */
#define SECRET "Zq7vK2xW9mB4"

enum {
    POSITIONS_SIZE = 128 * RECORD_KINDS /* With which a journal begins. */
};

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    static const char *const texts[] = {
        "/a;sid=1?next=%2F%3Fkey%3D2&b=3",       "{\"a\":[1],\"pw\": \"x\\\"y\",\"pin\":4}",
        "<a key='1'><b:secret>2</b:secret></a>", "/eyJhbGciOiJub25lIn0.e30.a?b=c+eyJhbGciOiJub25lIn0.e30.d",
        "; name=\"token\"\r\n\r\n1\r\n--",
    };
    if (seed % MUTATIONS_PER_SEED)
        return LLVMFuzzerMutate(data, size, max_size);
    struct writer input = writer_on(data, max_size);
    write_text(&input, texts[(seed >> 8) % COUNT_OF(texts)]);
    return input.length;
}

/* Most are near one another, or no ring would look sound. */
static uint64_t read_position(struct reader *input, uint64_t base)
{
    uint8_t kind = read_u8(input);
    return kind < 240 ? base + ((uint64_t)read_u8(input) << kind % 18) : read_u64(input);
}

static void collect_from_a_hostile_server(struct bytes bytes, struct arena *arena)
{
    static struct journals *journals;
    if (!journals)
        journals = journals_create(1);
    struct reader input = reader_on(bytes);
    uint64_t base = read_u64(&input);
    uint64_t *shared = (void *)journals_at(journals, 0);
    memset(shared, 0, POSITIONS_SIZE);
    Selvedge__Collect request = SELVEDGE__COLLECT__INIT;
    Selvedge__Collected *reply = journals_collect(journals, &request, arena);
    request.run = reply->run;
    request.n_positions = reply->n_positions;
    request.positions = reply->positions;
    for (size_t i = 0; i < POSITIONS_SIZE / 64; i++)
        shared[8 * i] = read_position(&input, base);
    for (size_t i = 0; i < request.n_positions; i++)
        request.positions[i] = read_position(&input, base);

    reply = journals_collect(journals, &request, arena);
    size_t taken = 0;
    for (enum record_kind kind = 0; kind < COLLECTED_KINDS; kind++) {
        struct ring_state ring = journal_state(journals_at(journals, 0), kind);
        assert(ring.written - ring.released <= ring.size);
        assert(reply->positions[kind] == ring.written || (reply->has_more && reply->positions[kind] == ring.released));
        if (reply->positions[kind] != ring.released)
            assert(reply->records[taken++].len == ring.written - ring.released);
    }
    assert(taken == reply->n_records);
    struct bytes lines = journal_take(journals_at(journals, 0), RECORD_LOG, arena);
    struct ring_state log = journal_state(journals_at(journals, 0), RECORD_LOG);
    assert(lines.length <= log.size && log.room == log.size);
}

static void expect_clean(const struct writer *record, struct arena *arena)
{
    bool lacked_room;
    assert(unpack(&selvedge__records__descriptor, writer_bytes(record), arena, &lacked_room));
    assert(!memmem(record->data, record->length, SECRET, strlen(SECRET)));
}

static void log_a_hostile_request(const struct http_request *request, struct arena *arena)
{
    static struct journals *journals;
    if (!journals)
        journals = journals_create(1);
    struct ip_address client = {.length = 16};
    struct request_outcome outcome = {.request = request, .target = &request->target, .client = &client};
    struct line line;
    line_describe(&line, &outcome, NULL, ADDRESSES_FULL);
    assert(line_append_to_log(&line, journals_at(journals, 0)));
    bool lacked_room;
    struct bytes packed = journal_take(journals_at(journals, 0), RECORD_LOG, arena);
    const Selvedge__Records *records = unpack(&selvedge__records__descriptor, packed, arena, &lacked_room);
    assert(records && records->n_lines == 1);

    static uint8_t buffer[32 * 1024];
    struct writer json = writer_on(buffer, sizeof buffer);
    json_write_request(&json, records->lines[0]);
    assert(!json.overflowed && !memmem(buffer, json.length, SECRET, strlen(SECRET)));
    for (size_t i = 0; i < json.length; i++)
        assert(i + 1 == json.length ? buffer[i] == '\n' : buffer[i] >= ' ' && buffer[i] <= '~');
}

static void record_a_hostile_visit(struct bytes text, struct arena *arena)
{
    struct bytes before = BYTES("/?token=" SECRET "&");
    struct writer target = writer_on(arena_allocate(arena, before.length + text.length), before.length + text.length);
    write_bytes(&target, before);
    write_bytes(&target, text);
    struct http_field fields[] = {
        {BYTES("Referer"), writer_bytes(&target), FIELD_OTHER},
        {BYTES("Cookie"), text, FIELD_OTHER},
        {text, text, FIELD_OTHER},
    };
    struct http_request request = {
        .method = text, .target = writer_bytes(&target), .fields = {.items = fields, .count = COUNT_OF(fields)}};
    log_a_hostile_request(&request, arena);
    const uint8_t id[RECORD_ID_SIZE] = {0};
    struct visit visit = {.zone_id = id, .organization_id = id, .request = &request, .client.length = 4};
    struct match matches[] = {
        {.field = text, .text = BYTES(SECRET), .whole = request.target},
        {.field = BYTES("REQUEST_BODY"), .text = text, .whole = text},
    };
    struct verdict verdict = {.matches = matches, .match_count = COUNT_OF(matches)};

    uint8_t event_buffer[MAX_EVENT_SIZE];
    struct writer record = writer_on(event_buffer, sizeof event_buffer);
    write_event(&record, 1, &visit, &verdict);
    assert(!record.overflowed);
    expect_clean(&record, arena);
    uint8_t sample_buffer[MAX_SAMPLE_SIZE];
    record = writer_on(sample_buffer, sizeof sample_buffer);
    write_sample(&record, 1, &visit, 1);
    if (!record.overflowed)
        expect_clean(&record, arena);
}

static void expect_no_credential_missed(struct bytes text)
{
    struct bytes before;
    assert(may_hold_credential(text) || !skip_credential(&text, &before));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = arena_with_limit(64 << 20);
    collect_from_a_hostile_server(bytes_of(data, size), &arena);
    if (!memmem(data, size, SECRET, strlen(SECRET)))
        record_a_hostile_visit(bytes_of(data, size), &arena);
    expect_no_credential_missed(bytes_of(data, size));
    arena_clear(&arena);
    return 0;
}
