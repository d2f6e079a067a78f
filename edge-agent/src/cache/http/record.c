#include "cache/http/record.h"

#include "base/reader.h"

#define CACHE_TAG BYTES("Cache-Tag")

enum {
    /* Raise it with any change here or to selectors. Objects of another version are then fetched again. */
    RECORD_VERSION = 1,
    MAX_RECORD = HTTP_MAX_HEAD + 256,
};

static void write_sized(struct writer *out, struct bytes text)
{
    write_u16(out, (uint16_t)text.length);
    write_bytes(out, text);
}

static struct bytes read_sized(struct reader *in)
{
    return read_bytes(in, read_u16(in));
}

bool record_write(struct writer *out, const struct record *record)
{
    const struct freshness *freshness = &record->freshness;
    const struct http_fields *fields = &record->response.fields;
    write_u8(out, RECORD_VERSION);
    write_u64(out, (uint64_t)freshness->received_at);
    write_u64(out, (uint64_t)freshness->initial_age);
    write_u32(out, freshness->lifetime);
    write_u32(out, freshness->while_revalidating);
    write_u32(out, freshness->if_error);
    write_u8(out, freshness->suits_credentials);
    write_u64(out, record->stamp.lineage);
    write_u64(out, record->stamp.fetched);
    write_u64(out, record->family);
    write_u64(out, record->body_id);
    write_bytes(out, digest_bytes(&record->selector));
    write_u16(out, (uint16_t)record->response.status);
    write_sized(out, record->response.reason);

    size_t kept = 0;
    for (size_t i = 0; i < fields->count; i++)
        kept += !bytes_equal_ignoring_case(fields->items[i].name, CACHE_TAG);
    write_u16(out, (uint16_t)kept);
    for (size_t i = 0; i < fields->count; i++) {
        if (!bytes_equal_ignoring_case(fields->items[i].name, CACHE_TAG)) {
            write_sized(out, fields->items[i].name);
            write_sized(out, fields->items[i].value);
        }
    }
    size_t at = 0;
    const char *separator = "";
    for (struct bytes tags; http_fields_next_named(fields, CACHE_TAG, &at, &tags); separator = ",") {
        write_text(out, separator);
        write_bytes(out, tags);
    }
    return !out->overflowed && out->length <= MAX_RECORD && kept <= HTTP_MAX_FIELDS + 1;
}

static bool read_fields(struct reader *in, struct arena *arena, struct http_fields *fields)
{
    size_t count = read_u16(in);
    *fields = (struct http_fields){.capacity = count + HTTP_SPARE_FIELDS};
    if (count > HTTP_MAX_FIELDS + 1 ||
        !(fields->items = arena_allocate(arena, fields->capacity * sizeof *fields->items)))
        return false;
    while (count--) {
        struct bytes name = read_sized(in);
        http_fields_add(fields, http_field_kind(name), name, read_sized(in));
    }
    return true;
}

/* Far beyond any real time, and small enough to add up. */
static int64_t read_milliseconds(struct reader *in)
{
    uint64_t milliseconds = read_u64(in);
    if (milliseconds >> 56)
        reader_fail(in);
    return (int64_t)milliseconds;
}

bool record_read(struct bytes head, struct arena *arena, struct record *record)
{
    struct reader in = reader_on(head);
    struct freshness *freshness = &record->freshness;
    *record = (struct record){0};
    if (read_u8(&in) != RECORD_VERSION || head.length > MAX_RECORD)
        return false;
    freshness->received_at = read_milliseconds(&in);
    freshness->initial_age = read_milliseconds(&in);
    freshness->lifetime = read_u32(&in);
    freshness->while_revalidating = read_u32(&in);
    freshness->if_error = read_u32(&in);
    freshness->suits_credentials = read_u8(&in);
    record->stamp.lineage = read_u64(&in);
    record->stamp.fetched = read_u64(&in);
    record->family = read_u64(&in);
    record->body_id = read_u64(&in);
    record->selector = digest_from_bytes(read_bytes(&in, DIGEST_SIZE));
    unsigned status = record->response.status = read_u16(&in);
    record->response.reason = read_sized(&in);
    if (!read_fields(&in, arena, &record->response.fields))
        return false;
    record->tags = in.rest;
    return !in.failed && (!status || (status >= 200 && status <= 999));
}
