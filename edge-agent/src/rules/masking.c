#include "rules/masking.h"

#include "rules/credentials.h"

/* A request may have many matches in one long value, and each is traced by itself. */
enum {
    MAX_TRACED = 16 * 1024,
    MAX_SHOWN = 4 * MAX_MATCH_TEXT, /* Before masking, which may shorten it. */
};

/* Unlike write_bytes, it keeps the part that fits. */
static void write_start(struct writer *out, struct bytes text)
{
    size_t room = out->capacity - out->length;
    write_bytes(out, bytes_up_to(text, room));
    out->overflowed |= text.length > room;
}

void mask_text(struct writer *out, struct bytes text)
{
    for (struct bytes before; !out->overflowed && skip_credential(&text, &before);) {
        write_start(out, before);
        write_start(out, MASK);
    }
    write_start(out, text);
}

struct bytes mask_start(struct bytes text, uint8_t *buffer, size_t size)
{
    text = bytes_up_to(text, size);
    if (!may_hold_credential(text))
        return text;
    struct writer out = writer_on(buffer, size);
    mask_text(&out, text);
    return writer_bytes(&out);
}

static void mask_cookies(struct writer *out, struct bytes cookies)
{
    while (cookies.length) {
        struct bytes cookie = bytes_take_until(&cookies, ';');
        struct bytes value = cookie;
        size_t name = bytes_take_until(&value, '=').length;
        size_t kept = name < cookie.length ? name + 1 : bytes_start_with(cookie, BYTES(" "));
        write_start(out, bytes_of(cookie.data, kept));
        if (kept < cookie.length)
            write_start(out, MASK);
        if (cookies.length)
            write_start(out, BYTES(";"));
    }
}

/* Only a scheme that is known, since another first word may be the secret. */
static struct bytes scheme_of(struct bytes authorization)
{
    static const char *const schemes[] = {"Basic ", "Bearer ", "Digest ", "Negotiate ", "NTLM ", "PrivateToken "};
    struct bytes rest = authorization;
    for (size_t i = 0; i < COUNT_OF(schemes); i++)
        if (bytes_take_prefix_ignoring_case(&rest, bytes_of_text(schemes[i])))
            break;
    return bytes_of(authorization.data, authorization.length - rest.length);
}

void mask_header(struct writer *out, struct bytes name, struct bytes value)
{
    if (bytes_equal_ignoring_case(name, BYTES("cookie"))) {
        mask_cookies(out, value);
    } else if (value.length && names_credential(name)) {
        write_start(out, scheme_of(value));
        write_start(out, MASK);
    } else {
        mask_text(out, value);
    }
}

static bool may_be_credential(const struct match *match)
{
    if (bytes_start_with(match->field, BYTES("cf.")))
        return false;
    if (names_credential(match->field) || names_credential(match->name))
        return true;
    bool mixes_names = bytes_contain(match->field, BYTES(".values")) || bytes_start_with(match->field, BYTES("XML"));
    return mixes_names && !match->name.length;
}

/* Transformed text cannot be traced, so beside a credential, or what goes unsearched, it counts as one. */
static bool is_apart_from_credentials(struct bytes text, struct bytes whole)
{
    bool has_any = whole.length > MAX_TRACED;
    whole = bytes_up_to(whole, MAX_TRACED);
    for (struct bytes before; skip_credential(&whole, &before); has_any = true)
        if (bytes_contain(before, text))
            return true;
    return !has_any || bytes_contain(whole, text);
}

struct bytes mask_match(const struct match *match, uint8_t buffer[static MAX_MATCH_TEXT])
{
    if (may_be_credential(match))
        return match->text.length ? MASK : match->text;
    struct writer out = writer_on(buffer, MAX_MATCH_TEXT);
    struct bytes text = bytes_up_to(match->text, MAX_SHOWN);
    mask_text(&out, is_apart_from_credentials(text, match->whole) ? text : bytes_up_to(match->whole, MAX_SHOWN));
    return writer_bytes(&out);
}
