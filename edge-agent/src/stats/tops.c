#include "stats/tops.h"

#include "rules/masking.h"

/* The fields' numbers in events.proto and analytics.proto. */
enum {
    RECORDS_TOPS = 6,
    TOPS_MINUTE = 3,
    TOPS_FIRST_LIST = 4,
    TOP_VALUE = 1,
    TOP_REQUESTS = 2,
};

enum {
    MAX_TOPS_SIZE = 16 * 1024,
    /* After so many samples, a quarter as many requests are sampled. One zone alone never slows down the others. */
    ZONE_STAGE = 128,
    SERVER_STAGE = 2048,
};

static void note_sample(struct sampling *sampling, uint32_t stage)
{
    if (++sampling->count % stage == 0)
        sampling->mask = sampling->mask << 2 | 3;
}

static size_t find_lowest(const struct top_list *list)
{
    size_t lowest = 0;
    for (size_t i = 1; i < list->count; i++)
        lowest = list->ranks[i] < list->ranks[lowest] ? i : lowest;
    return lowest;
}

/* A value that is not in the list starts with `first` requests. Values are told apart by their hashes alone. */
static void add_value(struct top_list *list, struct bytes value, uint64_t weight, uint64_t first)
{
    value.length = value.length < MAX_TOP_VALUE ? value.length : MAX_TOP_VALUE;
    uint64_t hash = bytes_hash(value, 0);
    for (size_t i = 0; i < list->count; i++) {
        if (list->hashes[i] == hash) {
            list->ranks[i] += weight;
            list->items[i].requests += weight;
            return;
        }
    }
    bool is_full = list->count == TOP_LIST_LENGTH;
    size_t place = is_full ? find_lowest(list) : list->count++;
    list->hashes[place] = hash;
    list->ranks[place] = (is_full ? list->ranks[place] : 0) + weight;
    list->items[place].requests = first;
    list->items[place].length = value.length;
    memcpy(list->items[place].value, value.data, value.length);
}

static void begin_tops(struct top_table *table, struct usage *usage)
{
    if (table->count == MAX_TOPS)
        tops_write_out(table);
    usage->tops = &table->items[table->count++];
    usage->tops->usage = usage;
    usage->tops->sampling = (struct sampling){0};
    for (enum top_kind kind = 0; kind < TOP_KINDS; kind++)
        usage->tops->lists[kind].count = 0;
}

void tops_take_sample(struct top_table *table, struct usage *usage, const struct request_outcome *outcome)
{
    if (!usage->tops)
        begin_tops(table, usage);
    struct tops *tops = usage->tops;
    uint64_t weight = (uint64_t)(table->sampling.mask | tops->sampling.mask) + 1;
    /* In a flood, a bystander who was sampled once must not be shown with a thousand requests. */
    uint64_t first = (uint64_t)table->sampling.mask + 1;
    add_value(&tops->lists[TOP_PATHS], outcome_path(outcome), weight, first);
    struct ip_address client = privacy_conceal(outcome->privacy, *outcome->client);
    if (outcome->privacy != ADDRESSES_OMITTED)
        add_value(&tops->lists[TOP_ADDRESSES], bytes_of(client.bytes, client.length), weight, first);
    struct geo_place place = geo_find(table->geo, outcome->client);
    if (place.country[0])
        add_value(&tops->lists[TOP_COUNTRIES], bytes_of(place.country, sizeof place.country), weight, weight);
    note_sample(&tops->sampling, ZONE_STAGE);
    note_sample(&table->sampling, SERVER_STAGE);
}

static void write_top(struct writer *out, enum top_kind kind, const struct top *top)
{
    uint8_t buffer[MAX_TOP_VALUE];
    struct bytes value = bytes_of(top->value, top->length);
    size_t message = wire_open(out, TOPS_FIRST_LIST + kind);
    wire_bytes(out, TOP_VALUE, kind == TOP_PATHS ? mask_start(value, buffer, sizeof buffer) : value);
    wire_number(out, TOP_REQUESTS, top->requests);
    wire_close(out, message);
}

static void append(struct journal *journal, const struct tops *tops)
{
    uint8_t buffer[MAX_TOPS_SIZE];
    struct writer out = writer_on(buffer, sizeof buffer);
    size_t record = wire_open(&out, RECORDS_TOPS);
    write_owner(&out, tops->usage->owner.zone_id, tops->usage->owner.organization_id);
    wire_number(&out, TOPS_MINUTE, tops->usage->last_minute);
    for (enum top_kind kind = 0; kind < TOP_KINDS; kind++)
        for (size_t i = 0; i < tops->lists[kind].count; i++)
            write_top(&out, kind, &tops->lists[kind].items[i]);
    wire_close(&out, record);
    if (!out.overflowed)
        journal_append(journal, RECORD_TOPS, writer_bytes(&out));
}

void tops_write_out(struct top_table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        if (journal_state(table->journal, RECORD_TOPS).room >= MAX_TOPS_SIZE)
            append(table->journal, &table->items[i]);
        table->items[i].usage->tops = NULL;
    }
    table->count = 0;
}
