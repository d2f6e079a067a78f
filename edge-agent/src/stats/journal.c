#include "stats/journal.h"

#include "base/clock.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>

enum {
    MIB = 1 << 20,
    MAX_REPLY = 8 * MIB,
};

static const struct {
    size_t offset;
    size_t size;
} areas[RECORD_KINDS] = {
    [RECORD_TALLY] = {0, 2 * (size_t)MIB},
    [RECORD_EVENT] = {2 * (size_t)MIB, 4 * (size_t)MIB},
    [RECORD_SAMPLE] = {6 * (size_t)MIB, 2 * (size_t)MIB},
    [RECORD_USAGE] = {8 * (size_t)MIB, 4 * (size_t)MIB},
    [RECORD_TOPS] = {12 * (size_t)MIB, 2 * (size_t)MIB},
    [RECORD_TAIL] = {14 * (size_t)MIB, 1 * (size_t)MIB},
    [RECORD_LOG] = {15 * (size_t)MIB, 8 * (size_t)MIB},
};

struct ring {
    _Alignas(64) _Atomic uint64_t written;  /* By the server. */
    _Alignas(64) _Atomic uint64_t released; /* By control, or the logger. */
};

struct journal {
    struct ring rings[RECORD_KINDS];
    _Atomic uint64_t unlogged;
    _Alignas(64) struct watch_board watches;
    uint8_t data[23 * MIB];
};

/* Each process has its own copy. */
struct journals {
    uint8_t run[JOURNAL_RUN_SIZE];
    size_t count;
    struct journal *items[];
};

struct journals *journals_create(size_t cores)
{
    struct journals *journals = calloc(1, sizeof *journals + cores * sizeof(struct journal *));
    bool is_made = journals && getrandom(journals->run, JOURNAL_RUN_SIZE, 0) == JOURNAL_RUN_SIZE;
    while (is_made && journals->count < cores) {
        void *memory = mmap(NULL, sizeof(struct journal), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if ((is_made = memory != MAP_FAILED))
            journals->items[journals->count++] = memory;
    }
    if (is_made)
        return journals;
    journals_destroy(journals);
    return NULL;
}

struct journals *journals_gather(const uint8_t run[static JOURNAL_RUN_SIZE], struct journal *const *items, size_t count)
{
    struct journals *journals = malloc(sizeof *journals + count * sizeof(struct journal *));
    if (!journals)
        return NULL;
    memcpy(journals->run, run, JOURNAL_RUN_SIZE);
    journals->count = count;
    memcpy(journals->items, items, count * sizeof(struct journal *));
    return journals;
}

size_t journal_size(void)
{
    return sizeof(struct journal);
}

void journals_destroy(struct journals *journals)
{
    for (size_t i = 0; journals && i < journals->count; i++)
        if (journals->items[i])
            munmap(journals->items[i], sizeof(struct journal));
    free(journals);
}

struct journal *journals_at(const struct journals *journals, size_t core)
{
    return journals->items[core];
}

struct journal *journals_keep_one(struct journals *journals, size_t core)
{
    struct journal *kept = journals_at(journals, core);
    journals->items[core] = NULL;
    journals_destroy(journals);
    return kept;
}

_Atomic uint64_t *journal_unlogged(struct journal *journal)
{
    return &journal->unlogged;
}

const struct watch_board *journal_watches(const struct journal *journal)
{
    return &journal->watches;
}

struct ring_state journal_state(const struct journal *journal, enum record_kind kind)
{
    struct ring_state state = {
        .written = atomic_load_explicit(&journal->rings[kind].written, memory_order_acquire),
        .released = atomic_load_explicit(&journal->rings[kind].released, memory_order_acquire),
        .size = areas[kind].size,
    };
    uint64_t used = state.written - state.released;
    state.room = used < state.size ? state.size - used : 0;
    return state;
}

/* A run of a ring's bytes, which may wrap around. */
struct stretch {
    uint8_t *first;
    size_t first_length;
    uint8_t *second;
    size_t second_length;
};

static struct stretch stretch_at(struct journal *journal, enum record_kind kind, uint64_t position, size_t length)
{
    uint8_t *area = journal->data + areas[kind].offset;
    size_t start = position % areas[kind].size;
    size_t first_length = length < areas[kind].size - start ? length : areas[kind].size - start;
    return (struct stretch){area + start, first_length, area, length - first_length};
}

bool journal_append(struct journal *journal, enum record_kind kind, struct bytes record)
{
    struct ring_state state = journal_state(journal, kind);
    if (record.length > state.room)
        return false;
    struct stretch place = stretch_at(journal, kind, state.written, record.length);
    memcpy(place.first, record.data, place.first_length);
    memcpy(place.second, record.data + place.first_length, place.second_length);
    atomic_store_explicit(&journal->rings[kind].written, state.written + record.length, memory_order_release);
    return true;
}

/* Releases what has been stored, and gives the rest. A ring whose positions make no sense is emptied. */
static struct ring_state release(struct journal *journal, enum record_kind kind, const uint64_t *stored)
{
    struct ring_state state = journal_state(journal, kind);
    uint64_t used = state.written - state.released;
    if (used > state.size)
        state.released = state.written;
    else if (stored && *stored - state.released <= used)
        state.released = *stored;
    atomic_store_explicit(&journal->rings[kind].released, state.released, memory_order_release);
    return state;
}

/* Empty without memory. */
static struct bytes copy_out(struct stretch stretch, struct arena *arena)
{
    size_t length = stretch.first_length + stretch.second_length;
    uint8_t *copy = arena_allocate(arena, length);
    if (!copy)
        return BYTES("");
    memcpy(copy, stretch.first, stretch.first_length);
    memcpy(copy + stretch.first_length, stretch.second, stretch.second_length);
    return bytes_of(copy, length);
}

struct bytes journal_take(struct journal *journal, enum record_kind kind, struct arena *arena)
{
    struct ring_state state = release(journal, kind, NULL);
    size_t length = state.written - state.released;
    struct bytes copy = length ? copy_out(stretch_at(journal, kind, state.released, length), arena) : BYTES("");
    if (copy.length)
        release(journal, kind, &state.written);
    return copy;
}

Selvedge__Collected *journals_collect(struct journals *journals, const Selvedge__Collect *request, struct arena *arena)
{
    uint64_t now = clock_monotonic_microseconds() / 1000;
    for (size_t core = 0; core < journals->count; core++)
        watches_post(&journals->items[core]->watches, request->watches, request->n_watches, now);

    size_t count = COLLECTED_KINDS * journals->count;
    Selvedge__Collected *reply = arena_allocate(arena, sizeof *reply);
    if (!reply)
        return NULL;
    selvedge__collected__init(reply);
    reply->run = (ProtobufCBinaryData){JOURNAL_RUN_SIZE, journals->run};
    reply->n_positions = count;
    reply->positions = arena_allocate(arena, count * sizeof *reply->positions);
    reply->records = arena_allocate(arena, count * sizeof *reply->records);
    if (!reply->positions || !reply->records)
        return NULL;

    /* An upgrade adds journals, so the worker may know only the first few. */
    bool is_same_run =
        request->n_positions <= count && request->n_positions % COLLECTED_KINDS == 0 &&
        bytes_equal(bytes_of(request->run.data, request->run.len), bytes_of(journals->run, JOURNAL_RUN_SIZE));
    size_t known = is_same_run ? request->n_positions / COLLECTED_KINDS : 0;
    size_t room = MAX_REPLY;
    for (size_t i = 0; i < count; i++) {
        size_t place = i % journals->count;
        struct journal *journal = journals->items[place];
        enum record_kind kind = i / journals->count;
        struct ring_state state =
            release(journal, kind, place < known ? &request->positions[kind * known + place] : NULL);
        size_t length = state.written - state.released;
        /* Only the server knows where its records end, so a ring is taken whole or not at all. */
        reply->positions[i] = length <= room ? state.written : state.released;
        reply->has_more |= length > room;
        if (!length || length > room)
            continue;
        struct bytes copy = copy_out(stretch_at(journal, kind, state.released, length), arena);
        if (!copy.length)
            return NULL;
        reply->records[reply->n_records++] = (ProtobufCBinaryData){length, (uint8_t *)copy.data};
        room -= length;
    }
    return reply;
}
