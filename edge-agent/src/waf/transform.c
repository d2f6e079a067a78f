#include "waf/transform.h"

#include "base/writer.h"
#include "waf/escapes.h"

enum {
    LONGEST_NUMBER = 20
};

static size_t lowercase(struct bytes text, uint8_t *out)
{
    for (size_t at = 0; at < text.length; at++)
        out[at] = ascii_lower(text.data[at]);
    return text.length;
}

static size_t write_length(struct bytes text, uint8_t *out)
{
    struct writer writer = writer_on(out, LONGEST_NUMBER);
    write_decimal(&writer, text.length);
    return writer.length;
}

/* Undoes what a shell would ignore. */
static size_t simplify_command(struct bytes text, uint8_t *out)
{
    size_t length = 0;
    for (size_t at = 0; at < text.length; at++) {
        uint8_t byte = text.data[at];
        switch (byte) {
        case '"':
        case '\'':
        case '\\':
        case '^':
            break;
        case ' ':
        case ',':
        case ';':
        case '\t':
        case '\r':
        case '\n':
            if (!length || out[length - 1] != ' ')
                out[length++] = ' ';
            break;
        case '/':
        case '(':
            length -= length && out[length - 1] == ' ';
            out[length++] = byte;
            break;
        default:
            out[length++] = ascii_lower(byte);
        }
    }
    return length;
}

static size_t compress_whitespace(struct bytes text, uint8_t *out)
{
    size_t length = 0;
    for (size_t at = 0; at < text.length; at++) {
        if (!is_space(text.data[at]))
            out[length++] = text.data[at];
        else if (!at || !is_space(text.data[at - 1]))
            out[length++] = ' ';
    }
    return length;
}

static size_t remove_whitespace(struct bytes text, uint8_t *out)
{
    size_t length = 0;
    for (size_t at = 0; at < text.length; at++) {
        /* The two bytes of a no-break space go wherever they stand. */
        if (!is_space(text.data[at]) && text.data[at] != 0xc2 && text.data[at] != 0xa0)
            out[length++] = text.data[at];
    }
    return length;
}

static size_t remove_nulls(struct bytes text, uint8_t *out)
{
    size_t length = 0;
    for (size_t at = 0; at < text.length; at++)
        if (text.data[at])
            out[length++] = text.data[at];
    return length;
}

static size_t replace_comments(struct bytes text, uint8_t *out)
{
    size_t length = 0;
    for (size_t at = 0; at < text.length;) {
        if (!bytes_start_with(bytes_after(text, at), BYTES("/*"))) {
            out[length++] = text.data[at++];
            continue;
        }
        const uint8_t *end = memmem(text.data + at + 2, text.length - at - 2, "*/", 2);
        at = end ? (size_t)(end - text.data) + 2 : text.length;
        out[length++] = ' ';
    }
    return length;
}

static size_t comment_mark_length(struct bytes text)
{
    if (bytes_start_with(text, BYTES("<!--")))
        return 4;
    if (bytes_start_with(text, BYTES("-->")))
        return 3;
    if (bytes_start_with(text, BYTES("--")) || bytes_start_with(text, BYTES("/*")) ||
        bytes_start_with(text, BYTES("*/")))
        return 2;
    return text.data[0] == '#';
}

static size_t remove_comment_marks(struct bytes text, uint8_t *out)
{
    size_t length = 0;
    for (size_t at = 0; at < text.length;) {
        size_t mark = comment_mark_length(bytes_after(text, at));
        if (mark)
            at += mark;
        else
            out[length++] = text.data[at++];
    }
    return length;
}

/* Each segment is written with the slash after it. A relative path keeps the steps by which it climbs out. */
static size_t resolve_path(struct bytes text, uint8_t *out, uint8_t other_slash)
{
    if (text.length < 2) {
        out[0] = text.length && text.data[0] != other_slash ? text.data[0] : '/';
        return text.length;
    }
    size_t root = text.data[0] == '/' || text.data[0] == other_slash;
    size_t length = root;
    size_t floor = root;
    out[0] = '/';
    struct bytes segment = {0};
    for (size_t at = 0; at <= text.length; at += segment.length + 1) {
        segment = bytes_of(text.data + at, 0);
        while (at + segment.length < text.length && segment.data[segment.length] != '/' &&
               segment.data[segment.length] != other_slash)
            segment.length++;
        bool climbs = bytes_equal(segment, BYTES(".."));
        if (climbs && length > floor) {
            do
                length--;
            while (length > floor && out[length - 1] != '/');
        } else if (climbs ? !root : segment.length && !bytes_equal(segment, BYTES("."))) {
            memcpy(out + length, segment.data, segment.length);
            length += segment.length;
            out[length++] = '/';
            floor = climbs ? length : floor;
        }
    }
    return segment.length && length > root ? length - 1 : length;
}

static size_t normalize_path(struct bytes text, uint8_t *out)
{
    return resolve_path(text, out, '/');
}

static size_t normalize_windows_path(struct bytes text, uint8_t *out)
{
    return resolve_path(text, out, '\\');
}

#define TRIGGERS(literal) literal, sizeof(literal) - 1

static const struct {
    size_t (*apply)(struct bytes text, uint8_t *out);
    const char *triggers; /* NULL if any text may change. */
    size_t trigger_count;
} transformations[TRANSFORMATION_COUNT] = {
    [TRANSFORMATION(BASE64_DECODE)] = {decode_base64, NULL, 0},
    [TRANSFORMATION(CMD_LINE)] = {simplify_command, TRIGGERS("\"'\\^ ,;\t\r\n")},
    [TRANSFORMATION(COMPRESS_WHITESPACE)] = {compress_whitespace, TRIGGERS(" \t\r\n\v\f")},
    [TRANSFORMATION(CSS_DECODE)] = {decode_css, TRIGGERS("\\")},
    [TRANSFORMATION(ESCAPE_SEQ_DECODE)] = {decode_c_escapes, TRIGGERS("\\")},
    [TRANSFORMATION(HTML_ENTITY_DECODE)] = {decode_html_entities, TRIGGERS("&")},
    [TRANSFORMATION(JS_DECODE)] = {decode_javascript, TRIGGERS("\\")},
    [TRANSFORMATION(LENGTH)] = {write_length, NULL, 0},
    [TRANSFORMATION(LOWERCASE)] = {lowercase, TRIGGERS("")},
    [TRANSFORMATION(NORMALIZE_PATH)] = {normalize_path, TRIGGERS("/")},
    [TRANSFORMATION(NORMALIZE_PATH_WIN)] = {normalize_windows_path, TRIGGERS("/\\")},
    [TRANSFORMATION(REMOVE_COMMENTS_CHAR)] = {remove_comment_marks, TRIGGERS("*-#")},
    [TRANSFORMATION(REMOVE_NULLS)] = {remove_nulls, TRIGGERS("\0")},
    [TRANSFORMATION(REMOVE_WHITESPACE)] = {remove_whitespace, TRIGGERS(" \t\r\n\v\f\xc2\xa0")},
    [TRANSFORMATION(REPLACE_COMMENTS)] = {replace_comments, TRIGGERS("*")},
    [TRANSFORMATION(URL_DECODE)] = {decode_url, TRIGGERS("%+")},
    [TRANSFORMATION(URL_DECODE_UNI)] = {decode_url_unicode, TRIGGERS("%+")},
    [TRANSFORMATION(UTF8_TO_UNICODE)] = {spell_utf8, TRIGGERS("\0\x80")},
};

bool transformation_exists(Selvedge__Condition__Transformation kind)
{
    return (unsigned)kind < TRANSFORMATION_COUNT && transformations[kind].apply;
}

size_t transformation_room(Selvedge__Condition__Transformation kind, size_t length)
{
    if (kind == TRANSFORMATION(LENGTH))
        return LONGEST_NUMBER;
    /* Two bytes of UTF-8 become up to seven, and a path has a slash too many for a moment. */
    return (kind == TRANSFORMATION(UTF8_TO_UNICODE) ? length / 2 * 7 : length) + 1;
}

size_t transform(Selvedge__Condition__Transformation kind, struct bytes text, uint8_t *out)
{
    return transformations[kind].apply(text, out);
}

symbol_set transformation_triggers(Selvedge__Condition__Transformation kind)
{
    const char *triggers = transformations[kind].triggers;
    return triggers ? symbols_in(bytes_of(triggers, transformations[kind].trigger_count)) : EVERY_SYMBOL;
}
