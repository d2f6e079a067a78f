#include "waf/escapes.h"

size_t read_digits(struct bytes text, size_t at, unsigned base, size_t most, uint32_t *number)
{
    size_t count = 0;
    *number = 0;
    for (; count < most && at + count < text.length && (unsigned)hex_digit_value(text.data[at + count]) < base; count++)
        *number = *number * base + (unsigned)hex_digit_value(text.data[at + count]);
    return count;
}

/* Full-width forms become ASCII, and any other character its low byte, as in servers that narrow text carelessly. */
static uint8_t narrow(uint32_t character)
{
    return (uint8_t)(character > 0xff00 && character < 0xff5f ? character + 0x20 : character);
}

static inline size_t unescape_url(struct bytes text, uint8_t *out, uint8_t plus, bool has_unicode)
{
    size_t length = 0;
    for (size_t at = 0; at < text.length;) {
        uint8_t byte = text.data[at++];
        uint32_t number;
        if (byte != '%') {
            byte = byte == '+' ? plus : byte;
        } else if (read_digits(text, at, 16, 2, &number) == 2) {
            byte = (uint8_t)number;
            at += 2;
        } else if (has_unicode && read_digits(text, at + 1, 16, 4, &number) == 4 && ascii_lower(text.data[at]) == 'u') {
            byte = narrow(number);
            at += 5;
        }
        out[length++] = byte;
    }
    return length;
}

size_t decode_percents(struct bytes text, uint8_t *out)
{
    return unescape_url(text, out, '+', false);
}

size_t decode_url(struct bytes text, uint8_t *out)
{
    return unescape_url(text, out, ' ', false);
}

size_t decode_url_unicode(struct bytes text, uint8_t *out)
{
    return unescape_url(text, out, ' ', true);
}

static uint8_t control_named(uint8_t letter)
{
    static const char letters[] = "abtnvfr";
    const char *found = memchr(letters, letter, sizeof letters - 1);
    return found ? (uint8_t)('\a' + (found - letters)) : letter;
}

/* These read what follows a backslash, of which there is at least a byte, and return its length. */
typedef size_t escape_reader(struct bytes rest, uint8_t *byte);

static size_t read_c_escape(struct bytes rest, uint8_t *byte)
{
    uint32_t number;
    size_t length = read_digits(rest, 0, 8, 3, &number);
    if (!length && ascii_lower(rest.data[0]) == 'x' && read_digits(rest, 1, 16, 2, &number) == 2)
        length = 3;
    *byte = length ? (uint8_t)number : control_named(rest.data[0]);
    return length ? length : 1;
}

static size_t read_javascript_escape(struct bytes rest, uint8_t *byte)
{
    uint32_t number;
    size_t length = read_digits(rest, 0, 8, rest.data[0] > '3' ? 2 : 3, &number);
    if (rest.data[0] == 'u' && read_digits(rest, 1, 16, 4, &number) == 4)
        length = 5;
    if (rest.data[0] == 'x' && read_digits(rest, 1, 16, 2, &number) == 2)
        length = 3;
    *byte = length ? narrow(number) : control_named(rest.data[0]);
    return length ? length : 1;
}

static inline size_t unescape(struct bytes text, uint8_t *out, escape_reader *read_escape)
{
    size_t length = 0;
    for (size_t at = 0; at < text.length;) {
        uint8_t byte = text.data[at++];
        if (byte == '\\' && at < text.length)
            at += read_escape(bytes_after(text, at), &byte);
        out[length++] = byte;
    }
    return length;
}

size_t decode_c_escapes(struct bytes text, uint8_t *out)
{
    return unescape(text, out, read_c_escape);
}

size_t decode_javascript(struct bytes text, uint8_t *out)
{
    return unescape(text, out, read_javascript_escape);
}

size_t decode_css(struct bytes text, uint8_t *out)
{
    size_t length = 0;
    for (size_t at = 0; at < text.length; at++) {
        if (text.data[at] != '\\') {
            out[length++] = text.data[at];
            continue;
        }
        uint32_t number;
        size_t digits = read_digits(text, at + 1, 16, 6, &number);
        if (digits) {
            out[length++] = narrow(number);
            at += digits;
            at += at + 1 < text.length && is_space(text.data[at + 1]);
        } else if (++at < text.length && text.data[at] != '\n') {
            out[length++] = text.data[at];
        }
    }
    return length;
}

/* Reads what follows an ampersand, without the semicolon. 0 if it is no entity. */
static size_t read_entity(struct bytes rest, uint8_t *byte)
{
    if (rest.length > 1 && rest.data[0] == '#') {
        size_t start = ascii_lower(rest.data[1]) == 'x' ? 2 : 1;
        uint32_t number;
        size_t digits = read_digits(rest, start, start == 2 ? 16 : 10, SIZE_MAX, &number);
        if (digits)
            *byte = (uint8_t)number;
        return digits ? start + digits : 0;
    }
    static const struct {
        const char *name;
        uint8_t byte;
    } entities[] = {{"amp", '&'}, {"gt", '>'}, {"lt", '<'}, {"nbsp", 0xa0}, {"quot", '"'}};
    struct bytes name = bytes_of(rest.data, 0);
    while (name.length < rest.length && is_letter_or_digit(rest.data[name.length]))
        name.length++;
    for (size_t i = 0; i < COUNT_OF(entities); i++) {
        if (bytes_equal_ignoring_case(name, bytes_of_text(entities[i].name))) {
            *byte = entities[i].byte;
            return name.length;
        }
    }
    return 0;
}

size_t decode_html_entities(struct bytes text, uint8_t *out)
{
    size_t length = 0;
    for (size_t at = 0; at < text.length;) {
        uint8_t byte = text.data[at++];
        size_t taken = byte == '&' ? read_entity(bytes_after(text, at), &byte) : 0;
        at += taken;
        at += taken && at < text.length && text.data[at] == ';';
        out[length++] = byte;
    }
    return length;
}

static int base64_value(uint8_t byte)
{
    if (is_letter_or_digit(byte))
        return byte >= 'a' ? byte - 'a' + 26 : byte >= 'A' ? byte - 'A' : byte - '0' + 52;
    return byte == '+' ? 62 : byte == '/' ? 63 : -1;
}

/* What is not Base64, in lines or not, becomes empty. */
size_t decode_base64(struct bytes text, uint8_t *out)
{
    size_t length = 0;
    uint32_t bits = 0;
    unsigned bit_count = 0;
    bool is_padded = false;
    bool follows_space = false;
    for (size_t at = 0; at < text.length && text.data[at]; at++) {
        uint8_t byte = text.data[at];
        int value = base64_value(byte);
        if (byte == '=') {
            is_padded = true;
        } else if (byte == ' ' || byte == '\r' || byte == '\n') {
            follows_space = byte == ' ';
        } else if (value < 0 || is_padded || follows_space) {
            return 0;
        } else {
            bits = bits << 6 | (uint32_t)value;
            bit_count += 6;
            if (bit_count >= 8)
                out[length++] = (uint8_t)(bits >> (bit_count -= 8));
        }
    }
    return length;
}

size_t read_utf8(struct bytes text, size_t at, uint32_t *character)
{
    uint8_t first = text.data[at];
    size_t length = first < 0x80 ? 1 : first < 0xc0 ? 0 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : first < 0xf8 ? 4 : 0;
    *character = length > 1 ? first & 0x7fU >> length : first;
    for (size_t i = 1; i < length; i++) {
        if (at + i == text.length || (text.data[at + i] & 0xc0) != 0x80)
            return 0;
        *character = *character << 6 | (text.data[at + i] & 0x3f);
    }
    return length;
}

bool utf8_is_forbidden(uint32_t character, size_t length)
{
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    return character < lowest[length] || (character >= 0xd800 && character <= 0xdfff) || character > 0x10ffff;
}

size_t spell_utf8(struct bytes text, uint8_t *out)
{
    size_t length = 0;
    for (size_t at = 0; at < text.length;) {
        uint8_t first = text.data[at];
        uint32_t character;
        size_t taken = read_utf8(text, at, &character);
        at += taken ? taken : 1;
        if (taken < 2) {
            /* A NUL or a first byte without its followers would split a word for the rules, and so it is dropped. */
            if (first && (first < 0xc0 || first >= 0xf5))
                out[length++] = first;
            continue;
        }
        out[length++] = '%';
        out[length++] = 'u';
        for (int shift = character > 0xfffff ? 20 : character > 0xffff ? 16 : 12; shift >= 0; shift -= 4)
            out[length++] = (uint8_t) "0123456789abcdef"[character >> shift & 15];
        if (utf8_is_forbidden(character, taken))
            out[length++] = first;
    }
    return length;
}
