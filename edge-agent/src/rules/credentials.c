#include "rules/credentials.h"

enum {
    MAX_NAME = 256, /* A longer one is taken for a credential's. */
    MIN_FRAGMENT = 4,
    MIN_WEB_TOKEN = 24,
};

/* These count anywhere in a name, whatever separates their letters. */
static const char fragments[][16] = {
    "accesskey", "apikey",   "assertion",  "authorization", "cardnumber", "cookie",     "credential",
    "csrf",      "passcode", "passphrase", "passwd",        "password",   "privatekey", "samlresponse",
    "secret",    "sessid",   "session",    "signature",     "token",      "xsrf",
};

/* These count as words of their own, so that `author` and `keyword` do not. */
static const char *const words[] = {
    "auth", "bearer", "cvc", "cvv", "hmac", "jwt", "key", "otp", "pass", "pin", "pw", "pwd", "sid", "sig", "totp",
};

/* OAuth's and CAS's, which count only alone, so that `country_code` does not. */
static const char *const whole_names[] = {"code", "ticket"};

/* One character, which may be written as %XX. */
struct character {
    uint8_t value;
    uint8_t width; /* 0 at the end. */
};

static struct character character_at(struct bytes text, size_t at)
{
    if (at >= text.length)
        return (struct character){0};
    if (text.data[at] == '%' && text.length - at >= 3) {
        int high = hex_digit_value(text.data[at + 1]);
        int low = hex_digit_value(text.data[at + 2]);
        if (high >= 0 && low >= 0)
            return (struct character){(uint8_t)(high << 4 | low), 3};
    }
    return (struct character){text.data[at], 1};
}

static bool is_among(uint8_t byte, const char *set)
{
    while (*set && (uint8_t)*set != byte)
        set++;
    return *set;
}

static bool is_letter(uint8_t byte)
{
    return (uint8_t)(ascii_lower(byte) - 'a') < 26;
}

static bool is_listed(struct bytes word, const char *const *list, size_t count)
{
    for (size_t i = 0; word.length && i < count; i++)
        if (word.data[0] == (uint8_t)list[i][0] && bytes_equal(word, bytes_of_text(list[i])))
            return true;
    return false;
}

static bool holds_fragment(struct bytes letters)
{
    for (; letters.length >= MIN_FRAGMENT; letters = bytes_after(letters, 1))
        for (size_t i = 0; i < COUNT_OF(fragments); i++)
            if (memcmp(letters.data, fragments[i], MIN_FRAGMENT) == 0 &&
                bytes_start_with(letters, bytes_of_text(fragments[i])))
                return true;
    return false;
}

bool names_credential(struct bytes name)
{
    if (name.length > MAX_NAME)
        return true;
    uint8_t letters[MAX_NAME];
    size_t count = 0;
    size_t word = 0; /* Where the present one began. */
    size_t part = 0; /* Likewise for the parts of a nested name, as in `user[code]`. */
    uint8_t previous = 0;
    for (size_t at = 0;;) {
        struct character next = character_at(name, at);
        bool is_hump = previous == ascii_lower(previous) && next.value != ascii_lower(next.value);
        if (!is_letter(next.value) || is_hump) {
            if (is_listed(bytes_of(letters + word, count - word), words, COUNT_OF(words)))
                return true;
            word = count;
        }
        if (!next.width || is_among(next.value, ".:[]\"")) {
            if (is_listed(bytes_of(letters + part, count - part), whole_names, COUNT_OF(whole_names)))
                return true;
            part = count;
        }
        if (!next.width)
            return holds_fragment(bytes_of(letters, count));
        if (is_letter(next.value))
            letters[count++] = ascii_lower(next.value);
        previous = next.value;
        at += next.width;
    }
}

/* A value. It is empty where there is none. */
struct span {
    size_t start;
    size_t end;
};

static size_t skip_any(struct bytes text, size_t at, const char *set)
{
    for (struct character next; is_among((next = character_at(text, at)).value, set);)
        at += next.width;
    return at;
}

/* The end, if it is not there. */
static size_t find(struct bytes text, size_t at, struct bytes wanted)
{
    const uint8_t *found = memmem(text.data + at, text.length - at, wanted.data, wanted.length);
    return found ? (size_t)(found - text.data) : text.length;
}

static struct span between(struct bytes text, size_t at, struct bytes opening, struct bytes closing)
{
    size_t start = find(text, at, opening);
    if (start == text.length)
        return (struct span){at, start};
    return (struct span){start + opening.length, find(text, start + opening.length, closing)};
}

/* A character that is encoded more deeply than `width` says is part of the value. */
static struct span up_to(struct bytes text, size_t start, const char *ends, size_t width, bool has_escapes)
{
    size_t at = start;
    for (struct character next; (next = character_at(text, at)).width; at += next.width) {
        if (next.width <= width && is_among(next.value, ends))
            break;
        if (has_escapes && next.value == '\\')
            at += character_at(text, at + next.width).width;
    }
    return (struct span){start, at};
}

static struct span quoted_value(struct bytes text, size_t at, bool has_escapes)
{
    struct character quote = character_at(text, at);
    return up_to(text, at + quote.width, quote.value == '"' ? "\"" : "'", quote.width, has_escapes);
}

/* An array, an object or JSON within a string takes all the rest with it. */
static struct span json_value(struct bytes text, size_t at)
{
    at = skip_any(text, at, " \t\r\n+");
    struct character first = character_at(text, at);
    if (is_among(first.value, "\"'"))
        return quoted_value(text, at, true);
    return up_to(text, at, is_among(first.value, "[{\\") ? "" : ",}", first.width, false);
}

/* The value of the name that lies from `start` to `end`, if that is a credential's. */
static struct span credential_after(struct bytes text, size_t start, size_t end, bool is_tag)
{
    struct bytes name = bytes_of(text.data + start, end - start);
    struct span none = {end, end};
    if (is_tag && is_among(character_at(text, end).value, "> \t\r\n"))
        return names_credential(name) ? between(text, end, BYTES(">"), BYTES("</")) : none;

    size_t unquoted = skip_any(text, end, "\\\"'");
    size_t at = skip_any(text, unquoted, " \t\r\n");
    struct character separator = character_at(text, at);
    at += separator.width;
    if (separator.value == ':' && unquoted > end)
        return names_credential(name) ? json_value(text, at) : none;
    if (separator.value != '=')
        return none;

    bool follows_space = start && is_among(text.data[start - 1], " \t\r\n;");
    bool is_attribute = follows_space && at < text.length && is_among(text.data[at], "\"'");
    if (names_credential(name))
        return is_attribute ? quoted_value(text, at, false) : up_to(text, at, "&", separator.width, false);
    if (!follows_space || !bytes_equal_ignoring_case(name, BYTES("name")))
        return none;
    struct bytes nearby = bytes_of(text.data, text.length - at > MAX_NAME ? at + MAX_NAME : text.length);
    struct span part = is_attribute ? quoted_value(nearby, at, false) : up_to(nearby, at, "; \r\n&", 1, false);
    if (!names_credential(bytes_of(text.data + part.start, part.end - part.start)))
        return none;
    return between(text, part.end, BYTES("\r\n\r\n"), BYTES("\r\n--"));
}

static bool is_in_name(uint8_t byte)
{
    return is_letter(byte) || (byte >= '0' && byte <= '9') || byte >= 0x80 || is_among(byte, "_-.[]+");
}

/* A JSON Web Token needs no name. It keeps the three letters with which they all begin. */
static struct span web_token_in(struct bytes text, size_t start, size_t end)
{
    struct bytes word = bytes_of(text.data, end);
    struct span none = {end, end};
    if (end - start < MIN_WEB_TOKEN)
        return none;
    size_t at = bytes_start_with(bytes_after(word, start), BYTES("eyJ")) ? start : find(word, start, BYTES("+eyJ")) + 1;
    return at + MIN_WEB_TOKEN <= end && find(word, at, BYTES(".")) < end ? (struct span){at + 3, end} : none;
}

bool skip_credential(struct bytes *rest, struct bytes *before)
{
    bool is_tag = false;
    for (size_t at = 0; at < rest->length;) {
        size_t start = at;
        struct character next;
        while (is_in_name((next = character_at(*rest, at)).value))
            at += next.width;
        struct span value = web_token_in(*rest, start, at);
        if (at > start && value.end == value.start)
            value = credential_after(*rest, start, at, is_tag);
        if (value.end > value.start) {
            *before = bytes_of(rest->data, value.start);
            *rest = bytes_after(*rest, value.end);
            return true;
        }
        is_tag = next.value == '<' || (is_tag && next.value == ':');
        /* What was searched for an empty value is not searched again. */
        at = value.end > at ? value.end : at + next.width;
    }
    return false;
}

/* A name is followed by `=` or a quote, or is a tag's, unless that is percent-encoded. */
bool may_hold_credential(struct bytes text)
{
    static const bool signs[256] = {
        ['='] = true, ['"'] = true, ['\''] = true, ['\\'] = true, ['<'] = true, ['%'] = true};
    for (size_t i = 0; i < text.length; i++)
        if (signs[text.data[i]])
            return true;
    return text.length >= MIN_WEB_TOKEN && find(text, 0, BYTES("eyJ")) < text.length;
}
