/*
 * Whatever two heads hold: a stored head reads back as it was and holds no cookie, the shared request selects the
 * variant that its visitor does, and an answer never reaches outside the body. The input is lines of fields, the
 * request's and then after an empty line the response's. It is also read as a stored head.
 */
#include "../tests/support/sample.h"
#include "cache/http/conditions.h"
#include "cache/http/extensions.h"
#include "cache/http/heads.h"
#include "cache/http/selector.h"
#include "seeding.h"

static const char *const seeds[] = {
    "Range:bytes=2-4\nIf-Range:\"a\"\n\nETag:\"a\"\nCache-Control:max-age=5, private=\"Set-Cookie\"\nSet-Cookie:a",
    "If-Modified-Since:Sunday, 06-Nov-94 08:49:37 GMT\n\nLast-Modified:Sun Nov  6 08:49:37 1994\nAge:3\nCache-Tag:a",
    "Accept-Encoding:br;q=0.1\nAccept-Language:de, en\nOrigin:a\n\nVary:accept-language\nContent-Encoding:br",
    "If-None-Match:W/\"a\", *\n\nExpires:Sun, 06 Nov 1994 08:49:37 GMT\nContent-Range:bytes 1-9/10\nLocation://a/b.css",
    "Range:bytes=-3\n\nCDN-Cache-Control:stale-if-error=5;stale-while-revalidate=\"6\",s-maxage=1\nContent-Type:a/json",
};

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return mutate_texts(data, size, max_size, seed, seeds, COUNT_OF(seeds));
}

static struct http_fields take_fields(struct bytes *input, struct arena *arena)
{
    struct http_fields fields = {.capacity = 40 + HTTP_SPARE_FIELDS};
    REQUIRE(fields.items = arena_allocate(arena, fields.capacity * sizeof *fields.items));
    for (struct bytes line; fields.count < 40 && (line = bytes_take_until(input, '\n')).length;) {
        struct bytes name = bytes_take_until(&line, ':');
        http_fields_add(&fields, http_field_kind(name), name, line);
    }
    return fields;
}

static void require_round_trip(struct record *record, struct arena *arena)
{
    static uint8_t first[2 * HTTP_MAX_HEAD], second[sizeof first];
    struct writer once = writer_on(first, sizeof first), again = writer_on(second, sizeof second);
    if (!record_write(&once, record))
        return;
    struct record read;
    REQUIRE(record_read(writer_bytes(&once), arena, &read));
    REQUIRE(!http_fields_named(&read.response.fields, BYTES("Set-Cookie")));
    http_fields_add(&read.response.fields, FIELD_OTHER, BYTES("Cache-Tag"), read.tags);
    REQUIRE(record_write(&again, &read) && bytes_equal(writer_bytes(&once), writer_bytes(&again)));
    struct http_response update = {.status = 304, .fields = record->response.fields};
    REQUIRE(heads_merge(&update, &read, arena) && update.status == 200);
    first[once.length / 2] ^= (uint8_t)once.length;
    record_read(bytes_of(first, once.length - 1), arena, &read);
}

static void require_storing_laws(const struct http_request *request, const struct http_response *response,
                                 struct arena *arena)
{
    static const struct cache_settings settings = {.has_deception_armor = true};
    struct cache_occasion occasion = {.settings = &settings, .target = BYTES("/a.js")};
    struct record record = {0};
    if (!freshness_judge(&occasion, response, &record.freshness))
        return;
    struct http_request shared;
    struct digest own;
    REQUIRE(heads_copy_response(&record.response, response, arena));
    freshness_remove_personal(&response->fields, &record.response.fields);
    REQUIRE(heads_make_shared_request(&shared, request, arena) && !conditions_are_present(&shared.fields));
    REQUIRE(selector_make(&shared.fields, &response->fields, &settings, &record.selector));
    REQUIRE(selector_make(&request->fields, &response->fields, &settings, &own));
    REQUIRE(digest_equal(own, record.selector) || conditions_are_present(&request->fields) ||
            http_fields_named(&request->fields, BYTES("If-Range")));
    require_round_trip(&record, arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = arena_with_limit(1 << 20);
    struct bytes input = bytes_of(data, size);
    struct record record;
    if (record_read(input, &arena, &record))
        REQUIRE(freshness_age(&record.freshness, 0) >= 0);
    struct http_request request = {.method = BYTES("GET"), .host = BYTES("a"), .target = BYTES("/b/c")};
    request.fields = take_fields(&input, &arena);
    struct http_response response = {200, BYTES("OK"), take_fields(&input, &arena), {true, true, 10}};
    require_storing_laws(&request, &response, &arena);

    for (size_t i = 0; i < response.fields.count; i++) {
        struct bytes target = heads_resolve_reference(&request, response.fields.items[i].value, &arena);
        REQUIRE(target.length ? target.data[0] == '/' : !target_is_static(target));
        REQUIRE(!target_is_static(target) || memchr(target.data, '.', target.length));
    }
    uint64_t start, length;
    REQUIRE(!content_range_read_tail(&response.fields, &start, &length) || start < length);
    struct body_span span;
    REQUIRE(conditions_answer(&request, &arena, &response, &span));
    REQUIRE(span.start <= span.end && span.end <= 10 && span.end - span.start == response.body.length);
    REQUIRE(freshness_tell_browser((struct cache_ttl){TTL_AT_LEAST, UINT32_MAX}, true, &arena, &response.fields));
    arena_clear(&arena);
    return 0;
}
