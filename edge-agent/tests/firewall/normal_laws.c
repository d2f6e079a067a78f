#include "normal_laws.h"

#include "../support/sample.h"

size_t make_awkward_target(uint64_t seed, uint8_t *buffer, size_t room)
{
    static const char *const pieces[] = {"/",   "/",   "/",   "/",   "\\",  ".",   "..",  "%2e",
                                         "%2E", "%2f", "%5C", ";",   "%3b", "%25", "%34", "%61",
                                         "%40", "%3F", "%",   "%00", "?",   "a",   "2",   "e"};
    struct writer target = writer_on(buffer, room);
    write_u8(&target, '/');
    for (uint64_t i = 0, count = seed % 12; i < count; i++)
        write_text(&target, pieces[bytes_hash(bytes_of(&i, sizeof i), seed) % COUNT_OF(pieces)]);
    return target.length;
}

/* As the most lenient of origins does it. */
static struct bytes decode(struct bytes text, struct arena *arena)
{
    struct writer out = writer_on(sample_allocate(arena, text.length + 1), text.length);
    for (size_t i = 0; i < text.length; i++) {
        const uint8_t *at = text.data + i;
        bool is_escape =
            *at == '%' && i + 2 < text.length && hex_digit_value(at[1]) >= 0 && hex_digit_value(at[2]) >= 0;
        write_u8(&out, is_escape ? (uint8_t)(hex_digit_value(at[1]) * 16 + hex_digit_value(at[2])) : *at);
        i += is_escape ? 2 : 0;
    }
    return writer_bytes(&out);
}

static struct bytes path_of(struct bytes target)
{
    return bytes_take_until(&target, '?');
}

static struct bytes query_of(struct bytes target)
{
    return bytes_after(target, path_of(target).length);
}

static bool contains(struct bytes text, struct bytes part)
{
    return memmem(text.data, text.length, part.data, part.length);
}

static void require_no_dot_segment(struct bytes path)
{
    while (path.length)
        for (struct bytes segment = bytes_take_until(&path, '/'); segment.length;) {
            struct bytes part = bytes_take_until(&segment, '\\');
            struct bytes name = bytes_take_until(&part, ';');
            REQUIRE(!bytes_equal(name, BYTES(".")) && !bytes_equal(name, BYTES("..")));
        }
}

static void require_normal(struct bytes target, bool merges_slashes, struct arena *arena)
{
    struct normal_target again;
    REQUIRE(normalize_target(target, merges_slashes, arena, &again) == NORMALIZED);
    REQUIRE(bytes_equal(again.for_rules, target) && bytes_equal(again.for_origin, target));
    struct bytes path = path_of(target);
    REQUIRE(bytes_start_with(path, BYTES("/")) && !contains(path, BYTES("%00")));
    REQUIRE(!merges_slashes || (!contains(path, BYTES("//")) && !contains(path, BYTES("\\"))));
    require_no_dot_segment(decode(path, arena));
}

static void require_readings(struct bytes target, struct arena *arena)
{
    struct bytes readings[READING_COUNT];
    size_t count = list_readings(target, arena, readings);
    REQUIRE(count && bytes_equal(readings[0], target));
    for (size_t i = 1; i < count; i++) {
        require_normal(readings[i], true, arena);
        REQUIRE(bytes_equal(query_of(readings[i]), query_of(target)));
    }
    struct bytes plainest = path_of(readings[count - 1]);
    REQUIRE(!contains(plainest, BYTES("%2F")) && !contains(plainest, BYTES("%5C")));
}

bool require_normal_laws(struct bytes target, bool merges_slashes)
{
    struct arena arena = arena_with_limit(SIZE_MAX / 2);
    struct normal_target normal;
    bool is_accepted = normalize_target(target, merges_slashes, &arena, &normal) == NORMALIZED;
    if (is_accepted && !bytes_equal(target, BYTES("*"))) {
        REQUIRE(normal.for_rules.length <= target.length && normal.for_origin.length <= target.length);
        REQUIRE(bytes_equal(path_of(normal.for_rules), path_of(normal.for_origin)));
        REQUIRE(bytes_equal(query_of(normal.for_origin), query_of(target)));
        REQUIRE(bytes_equal(decode(query_of(normal.for_rules), &arena), decode(query_of(target), &arena)));
        require_normal(normal.for_rules, merges_slashes, &arena);
        if (merges_slashes)
            require_readings(normal.for_rules, &arena);
    }
    arena_clear(&arena);
    return is_accepted;
}
