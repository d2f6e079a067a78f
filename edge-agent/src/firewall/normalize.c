#include "firewall/normalize.h"

#include "base/writer.h"

#include <assert.h>

enum {
    ESCAPE_LENGTH = 3
};

/* The byte that `text` starts with an escape for, or -1. */
static int escaped_byte(struct bytes text)
{
    if (text.length < ESCAPE_LENGTH || text.data[0] != '%')
        return -1;
    int high = hex_digit_value(text.data[1]);
    int low = hex_digit_value(text.data[2]);
    return high < 0 || low < 0 ? -1 : high * 16 + low;
}

static bool is_unreserved(uint8_t byte)
{
    return (ascii_lower(byte) >= 'a' && ascii_lower(byte) <= 'z') || (byte >= '0' && byte <= '9') || byte == '-' ||
           byte == '.' || byte == '_' || byte == '~';
}

/* After a stray percent sign, a decoded digit could make an escape that was not there. */
static bool would_join_escape(struct bytes before, uint8_t byte)
{
    bool follows_percent = before.length > 1 && before.data[before.length - 2] == '%';
    return hex_digit_value(byte) >= 0 && (follows_percent || bytes_end_with(before, BYTES("%")));
}

/* Tells whether every escape was whole, and none stood for NUL. */
static bool write_with_normal_escapes(struct writer *out, struct bytes text)
{
    bool is_sound = true;
    while (text.length) {
        int byte = escaped_byte(text);
        is_sound &= text.data[0] != '%' || byte > 0;
        if (byte < 0 || (is_unreserved((uint8_t)byte) && !would_join_escape(writer_bytes(out), (uint8_t)byte)))
            write_u8(out, byte < 0 ? text.data[0] : (uint8_t)byte);
        else
            write_percent_escape(out, (uint8_t)byte);
        text = bytes_after(text, byte < 0 ? 1 : ESCAPE_LENGTH);
    }
    return is_sound;
}

static bool is_dot_segment(struct bytes segment)
{
    return bytes_equal(segment, BYTES(".")) || bytes_equal(segment, BYTES(".."));
}

/* Some servers decode a path before they split it, some split at backslashes, and some drop what follows `;`. */
static bool hides_dot_segment(struct bytes segment)
{
    for (size_t start = 0, at = 0; at <= segment.length;) {
        int escaped = escaped_byte(bytes_after(segment, at));
        int byte = at == segment.length ? '/' : escaped < 0 ? segment.data[at] : escaped;
        bool ends_part = byte == '/' || byte == '\\';
        if ((ends_part || byte == ';') && is_dot_segment(bytes_of(segment.data + start, at - start)))
            return true;
        at += escaped < 0 ? 1 : ESCAPE_LENGTH;
        if (ends_part)
            start = at;
    }
    return false;
}

/* Takes a separator and what follows it, up to the next. */
static struct bytes take_segment(struct bytes *path, bool merges_slashes)
{
    size_t end = 1;
    while (end < path->length && path->data[end] != '/' && !(merges_slashes && path->data[end] == '\\'))
        end++;
    struct bytes segment = bytes_of(path->data + 1, end - 1);
    *path = bytes_after(*path, end);
    return segment;
}

static bool write_path(struct writer *out, struct bytes path, bool merges_slashes)
{
    assert(out->data);
    while (path.length) {
        size_t start = out->length;
        write_u8(out, '/');
        if (!write_with_normal_escapes(out, take_segment(&path, merges_slashes)))
            return false;
        struct bytes segment = bytes_after(writer_bytes(out), start + 1);
        if (is_dot_segment(segment) || (merges_slashes && !segment.length)) {
            const uint8_t *parent = segment.length == 2 ? memrchr(out->data, '/', start) : NULL;
            writer_rewind(out, parent ? (size_t)(parent - out->data) : start);
            if (!path.length)
                write_u8(out, '/');
        } else if (hides_dot_segment(segment)) {
            return false;
        }
    }
    return true;
}

/* How much of `target` is its path, and whether that is certainly normal. */
static size_t measure_path(struct bytes target, bool *is_plain)
{
    *is_plain = true;
    size_t length = 0;
    for (uint8_t previous = 0; length < target.length && target.data[length] != '?'; length++) {
        uint8_t byte = target.data[length];
        if (byte == '%' || byte == '\\' || (previous == '/' && (byte == '/' || byte == '.')))
            *is_plain = false;
        previous = byte;
    }
    return length;
}

enum normalization normalize_target(struct bytes target, bool merges_slashes, struct arena *arena,
                                    struct normal_target *normal)
{
    *normal = (struct normal_target){target, target};
    if (!bytes_start_with(target, BYTES("/")))
        return bytes_equal(target, BYTES("*")) ? NORMALIZED : NORMALIZATION_REFUSED;
    bool is_plain;
    struct bytes path = bytes_of(target.data, measure_path(target, &is_plain));
    struct bytes query = bytes_after(target, path.length);

    if (!is_plain) {
        struct writer out = writer_on(arena_allocate(arena, target.length), target.length);
        if (!out.data)
            return NORMALIZATION_LACKED_ROOM;
        if (!write_path(&out, path, merges_slashes))
            return NORMALIZATION_REFUSED;
        path = writer_bytes(&out);
        write_bytes(&out, query);
        normal->for_rules = normal->for_origin = writer_bytes(&out);
    }
    if (query.length && memchr(query.data, '%', query.length)) {
        struct writer out = writer_on(arena_allocate(arena, target.length), target.length);
        if (!out.data)
            return NORMALIZATION_LACKED_ROOM;
        write_bytes(&out, path);
        write_with_normal_escapes(&out, query);
        normal->for_rules = writer_bytes(&out);
    }
    return NORMALIZED;
}

static bool may_stand_in_path(int byte)
{
    return byte > ' ' && byte <= '~' && byte != '%' && byte != '?' && byte != '#';
}

static void write_reading(struct writer *out, struct bytes path, enum path_reading reading)
{
    for (bool follows_slash = false; path.length;) {
        if (path.data[0] == ';' && reading == READING_WITHOUT_PARAMETERS) {
            take_segment(&path, false);
            continue;
        }
        int escaped = escaped_byte(path);
        bool is_decoded = may_stand_in_path(escaped);
        uint8_t byte = is_decoded ? (uint8_t)escaped : path.data[0];
        path = bytes_after(path, is_decoded ? ESCAPE_LENGTH : 1);
        bool is_slash = byte == '/' || byte == '\\';
        if (!is_slash || !follows_slash)
            write_u8(out, is_slash ? '/' : byte);
        follows_slash = is_slash;
    }
}

size_t list_readings(struct bytes target, struct arena *arena, struct bytes readings[static READING_COUNT])
{
    size_t count = 0;
    readings[count++] = target;
    struct bytes query = target;
    struct bytes path = bytes_take_until(&query, '?');
    for (enum path_reading reading = READING_DECODED; reading < READING_COUNT; reading++) {
        if (!memchr(path.data, reading == READING_DECODED ? '%' : ';', path.length))
            continue;
        struct writer out = writer_on(arena_allocate(arena, target.length), target.length);
        if (!out.data)
            return 0;
        write_reading(&out, path, reading);
        write_bytes(&out, bytes_after(target, path.length));
        if (out.length < target.length) /* Every change shortens it. */
            readings[count++] = writer_bytes(&out);
    }
    return count;
}
