/* RFC 8259, and several documents in a row as in JSON Lines. Not a library's parser, as none gives a string that is
 * cut. */
#include "base/writer.h"
#include "waf/body/parser.h"

/* A longer path is given once and then abbreviated, so that a long key is not repeated for each value below it. */
enum {
    MAX_PATH = 200
};

struct json {
    struct body_parser *parser;
    struct bytes rest;
};

static bool read_value(struct json *json, struct bytes name, size_t depth);

static bool fail(struct json *json, const char *fault)
{
    if (json->rest.length || !json->parser->input.is_cut)
        parser_fail(json->parser, json->rest.length ? fault : "the JSON ends early", json->rest);
    return false;
}

/* The next byte that is not white space, which stays unread. -1 at the end. */
static int peek(struct json *json)
{
    for (; json->rest.length; json->rest = bytes_after(json->rest, 1)) {
        uint8_t byte = json->rest.data[0];
        if (byte != ' ' && byte != '\n' && byte != '\r' && byte != '\t')
            return byte;
    }
    return -1;
}

static bool take(struct json *json, int wanted)
{
    bool is_next = peek(json) == wanted;
    json->rest = bytes_after(json->rest, is_next);
    return is_next;
}

/* The number in `\uXXXX` at the start of `text`, or -1. */
static int32_t code_unit(struct bytes text)
{
    int32_t unit = text.length >= 6 && text.data[0] == '\\' && text.data[1] == 'u' ? 0 : -1;
    for (size_t i = 2; i < 6 && unit >= 0; i++)
        unit = hex_digit_value(text.data[i]) < 0 ? -1 : unit << 4 | hex_digit_value(text.data[i]);
    return unit;
}

/* Gives the length of the escape that `text` starts with, or 0 if it is none. */
static size_t write_escaped(struct writer *writer, struct bytes text)
{
    static const char letters[] = "\"\\/bfnrt";
    const char *letter = text.length > 1 ? memchr(letters, text.data[1], sizeof letters - 1) : NULL;
    if (letter) {
        write_u8(writer, (uint8_t) "\"\\/\b\f\n\r\t"[letter - letters]);
        return 2;
    }
    int32_t unit = code_unit(text);
    if (unit < 0)
        return 0;
    int32_t low = unit >> 10 == 0x36 ? code_unit(bytes_after(text, 6)) : -1;
    bool is_pair = low >= 0xdc00 && low <= 0xdfff;
    write_utf8(writer, (uint32_t)(is_pair ? 0x10000 + ((unit & 0x3ff) << 10 | (low & 0x3ff)) : unit));
    return is_pair ? 12 : 6;
}

/* Leaves in `raw` whatever follows an escape that is none. */
static struct bytes unescape(struct body_parser *parser, struct bytes *raw)
{
    struct writer text = writer_on(parser_allocate(parser, raw->length), raw->length);
    for (size_t used = 1; text.data && raw->length && used; *raw = bytes_after(*raw, used)) {
        const uint8_t *escape = memchr(raw->data, '\\', raw->length);
        used = escape ? (size_t)(escape - raw->data) : raw->length;
        write_bytes(&text, bytes_of(raw->data, used));
        used = used ? used : write_escaped(&text, *raw);
    }
    return writer_bytes(&text);
}

/* After the opening quote. Where the input ends first, this is no failure: whatever is read next will be. */
static bool read_string(struct json *json, struct bytes *text)
{
    size_t end = 0;
    bool has_escapes = false;
    for (; end < json->rest.length && json->rest.data[end] != '"'; end++)
        if (json->rest.data[end] == '\\') {
            has_escapes = true;
            end++;
        }
    bool is_closed = end < json->rest.length;
    if (!is_closed && !json->parser->input.is_cut)
        return fail(json, "a JSON string is not closed");
    struct bytes raw = bytes_of(json->rest.data, is_closed ? end : json->rest.length);
    *text = has_escapes ? unescape(json->parser, &raw) : raw;
    if (json->parser->parsed.lacked_room)
        return false;
    if (has_escapes && raw.length && (is_closed || raw.length >= 6))
        return fail(json, "a JSON string has an unknown escape");
    json->rest = bytes_after(json->rest, is_closed ? end + 1 : json->rest.length);
    return true;
}

/* A number or a word. Which one is the application's concern, as many take NaN and the like. */
static bool read_bare(struct json *json, struct bytes name)
{
    struct bytes word = bytes_of(json->rest.data, 0);
    for (; word.length < json->rest.length; word.length++) {
        uint8_t byte = ascii_lower(word.data[word.length]);
        if ((uint8_t)(byte - 'a') >= 26 && (uint8_t)(byte - '0') >= 10 && byte != '-' && byte != '+' && byte != '.')
            break;
    }
    if (!word.length)
        return fail(json, "a JSON value is missing");
    json->rest = bytes_after(json->rest, word.length);
    return parser_add(json->parser, ITEM_ARGUMENT, name, bytes_equal(word, BYTES("null")) ? BYTES("") : word);
}

static bool name_child(struct json *json, struct bytes parent, struct bytes key, struct bytes *name)
{
    size_t length = parent.length + 1 + key.length;
    struct writer path = writer_on(parser_allocate(json->parser, length), length);
    if (!path.data)
        return false;
    write_bytes(&path, parent);
    write_u8(&path, '.');
    write_bytes(&path, key);
    *name = writer_bytes(&path);
    return true;
}

static bool read_member(struct json *json, struct bytes parent, size_t depth)
{
    struct bytes key = {0};
    struct bytes name;
    if (!take(json, '"'))
        return fail(json, "a JSON key is missing");
    if (!read_string(json, &key) || !name_child(json, parent, key, &name))
        return false;
    if (take(json, ':') && peek(json) >= 0)
        return read_value(json, name, depth);
    return parser_add(json->parser, ITEM_ARGUMENT, name, BYTES("")) && fail(json, "a JSON key has no colon");
}

static bool read_element(struct json *json, struct bytes parent, size_t index, size_t depth)
{
    uint8_t room[32];
    struct writer key = writer_on(room, sizeof room);
    write_text(&key, "array_");
    write_decimal(&key, index);
    struct bytes name;
    return name_child(json, parent, writer_bytes(&key), &name) && read_value(json, name, depth);
}

/* After the opening bracket. */
static bool read_container(struct json *json, struct bytes name, int closer, size_t depth)
{
    if (depth > BODY_MAX_DEPTH)
        return fail(json, "the JSON is nested too deeply");
    /* No value would carry this name. */
    if (take(json, closer))
        return depth == 1 || parser_add(json->parser, ITEM_ARGUMENT, name, BYTES(""));
    if (name.length > MAX_PATH) {
        if (!parser_add(json->parser, ITEM_ARGUMENT, name, BYTES("")))
            return false;
        name = BYTES("json.more");
    }
    size_t index = 0;
    do {
        if (!(closer == '}' ? read_member(json, name, depth) : read_element(json, name, index++, depth)))
            return false;
    } while (take(json, ','));
    return take(json, closer) || fail(json, "a comma or a closing bracket is missing in the JSON");
}

static bool read_value(struct json *json, struct bytes name, size_t depth)
{
    struct bytes text;
    if (take(json, '"'))
        return read_string(json, &text) && parser_add(json->parser, ITEM_ARGUMENT, name, text);
    if (take(json, '{'))
        return read_container(json, name, '}', depth + 1);
    if (take(json, '['))
        return read_container(json, name, ']', depth + 1);
    return read_bare(json, name);
}

void parse_json(struct body_parser *parser)
{
    struct json json = {parser, parser->input.data};
    bytes_take_prefix_ignoring_case(&json.rest, BYTES("\xef\xbb\xbf"));
    /* After the first, only objects and arrays, or prose would pass as a row of harmless words. */
    bool goes_on = peek(&json) >= 0;
    while (goes_on && read_value(&json, BYTES("json"), 0)) {
        goes_on = peek(&json) == '{' || peek(&json) == '[';
        if (!goes_on && json.rest.length)
            fail(&json, "something follows the JSON");
    }
}
