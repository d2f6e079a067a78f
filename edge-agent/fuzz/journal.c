/*
 * Whatever a server writes into its journal, control stays within it. And whatever a visitor sends, a record is a
 * message that holds no credential's value.
 */
#include "stats/journal.h"
#include "base/reader.h"
#include "base/unpack.h"
#include "seeding.h"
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
    for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++) {
        struct ring_state ring = journal_state(journals_at(journals, 0), kind);
        assert(ring.written - ring.released <= ring.size && reply->positions[kind] == ring.written);
        if (ring.written != ring.released)
            assert(reply->records[taken++].len == ring.written - ring.released);
    }
    assert(taken == reply->n_records);
}

static void expect_clean(const struct writer *record, struct arena *arena)
{
    bool lacked_room;
    assert(unpack(&selvedge__records__descriptor, writer_bytes(record), arena, &lacked_room));
    assert(!memmem(record->data, record->length, SECRET, strlen(SECRET)));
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = arena_with_limit(64 << 20);
    collect_from_a_hostile_server(bytes_of(data, size), &arena);
    if (!memmem(data, size, SECRET, strlen(SECRET)))
        record_a_hostile_visit(bytes_of(data, size), &arena);
    arena_clear(&arena);
    return 0;
}
