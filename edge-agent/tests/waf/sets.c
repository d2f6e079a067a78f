#include "sets.h"

ProtobufCBinaryData id_of(uint8_t number)
{
    static uint8_t ids[256][WAF_ID_LENGTH];
    return (ProtobufCBinaryData){WAF_ID_LENGTH, memset(ids[number], number, WAF_ID_LENGTH)};
}

struct bytes pack_set(const Selvedge__ManagedSet *source, struct arena *arena)
{
    uint8_t *packed = sample_allocate(arena, selvedge__managed_set__get_packed_size(source));
    return bytes_of(packed, selvedge__managed_set__pack(source, packed));
}

struct waf_set *load_set(const Selvedge__ManagedSet *source, struct waf_problem *problem)
{
    struct arena arena = arena_with_limit(SIZE_MAX);
    struct waf_set *set = waf_set_load(pack_set(source, &arena), problem);
    arena_clear(&arena);
    return set;
}

struct waf_request read_request(struct bytes text, struct arena *arena)
{
    enum {
        MOST_HEADERS = 32
    };
    struct http_field *headers = sample_allocate(arena, MOST_HEADERS * sizeof *headers);
    struct waf_request request = {
        .version = BYTES("HTTP/1.1"), .client_address = BYTES("198.51.100.7"), .headers = headers};
    request.target = bytes_take_until(&text, '\n');
    request.method = bytes_take_until(&request.target, ' ');
    for (struct bytes line; request.header_count < MOST_HEADERS && (line = bytes_take_until(&text, '\n')).length;) {
        struct bytes name = bytes_take_until(&line, ':');
        bytes_take_prefix_ignoring_case(&line, BYTES(" "));
        headers[request.header_count++] = (struct http_field){.name = name, .value = line};
    }
    request.body = text;
    return request;
}

static void write_number(struct writer *out, const char *before, uint64_t number)
{
    write_text(out, before);
    write_decimal(out, number);
}

static void write_verdict(struct writer *out, const struct waf_verdict *verdict, bool shows_matches)
{
    REQUIRE(verdict->rule_id.length == WAF_ID_LENGTH && verdict->match_count <= WAF_MAX_MATCHES);
    write_text(out, protobuf_c_enum_descriptor_get_value(&selvedge__action__descriptor, (int)verdict->action)->name);
    write_number(out, " ", verdict->rule_id.data[0]);
    if (verdict->threshold) {
        write_number(out, " ", verdict->score);
        write_number(out, "/", verdict->threshold);
    }
    for (const struct waf_match *match = verdict->matches;
         shows_matches && match < verdict->matches + verdict->match_count; match++) {
        REQUIRE(match->field.length <= WAF_MAX_FIELD && match->text.length <= WAF_MAX_TEXT);
        write_number(out, " (", match->rule_id.data[0]);
        write_u8(out, ' ');
        write_bytes(out, match->field);
        write_u8(out, ' ');
        write_bytes(out, match->text);
        write_u8(out, ')');
    }
}

const char *describe_result(const struct waf_result *result, bool shows_matches)
{
    static char text[48 << 10];
    struct writer out = writer_on(text, sizeof text);
    REQUIRE(result->verdict_count <= WAF_MAX_VERDICTS);
    for (size_t i = 0; i < result->verdict_count; i++) {
        write_text(&out, i ? " " : "");
        write_verdict(&out, &result->verdicts[i], shows_matches);
    }
    write_text(&out, !result->is_exhausted ? "" : out.length ? " exhausted" : "exhausted");
    write_u8(&out, 0);
    REQUIRE(!out.overflowed);
    return text;
}
