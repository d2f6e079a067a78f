#include "challenge/text.h"

#include "http/message.h"

#define BASE62 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

/* For alphabets of 2^`width` digits. */
static bool decode(struct bytes text, const char *alphabet, unsigned width, uint8_t *output, size_t size)
{
    if (text.length * width != size * 8)
        return false;
    uint32_t bits = 0;
    unsigned count = 0;
    for (size_t i = 0; i < text.length; i++) {
        const char *digit = memchr(alphabet, text.data[i], (size_t)1 << width);
        if (!digit)
            return false;
        bits = (bits & 0xff) << width | (uint32_t)(digit - alphabet);
        if ((count += width) >= 8)
            *output++ = (uint8_t)(bits >> (count -= 8));
    }
    return true;
}

bool hex_decode(struct bytes text, void *output, size_t size)
{
    return decode(text, "0123456789abcdef", 4, output, size);
}

bool base64url_decode(struct bytes text, void *output, size_t size)
{
    return decode(text, BASE62 "-_", 6, output, size);
}

static void encode_base64(struct writer *writer, const char *alphabet, struct bytes bytes)
{
    for (size_t at = 0; at < bytes.length; at += 3) {
        size_t count = bytes.length - at < 3 ? bytes.length - at : 3;
        uint8_t group[4] = {0};
        memcpy(group + 1, bytes.data + at, count);
        for (size_t i = 0; i < 4; i++)
            write_u8(writer, i <= count ? (uint8_t)alphabet[load_u32(group) >> (18 - 6 * i) & 63] : '=');
    }
}

void write_base64(struct writer *writer, struct bytes bytes)
{
    encode_base64(writer, BASE62 "+/", bytes);
}

void write_base64url(struct writer *writer, struct bytes bytes)
{
    encode_base64(writer, BASE62 "-_", bytes);
}

bool take_cookie(struct bytes *cookies, struct bytes name, struct bytes *value)
{
    while (cookies->length) {
        *value = http_trim(bytes_take_until(cookies, ';'));
        if (bytes_equal(bytes_take_until(value, '='), name))
            return true;
    }
    return false;
}

/* A comma in a quoted string does not end one. */
static struct bytes take_parameter(struct bytes *list)
{
    size_t length = 0;
    for (bool is_quoted = false; length < list->length && (is_quoted || list->data[length] != ','); length++) {
        if (is_quoted && list->data[length] == '\\' && length + 1 < list->length)
            length++;
        else if (list->data[length] == '"')
            is_quoted = !is_quoted;
    }
    struct bytes parameter = bytes_of(list->data, length);
    *list = bytes_after(*list, length + (length < list->length));
    return parameter;
}

static struct bytes unquoted(struct bytes text)
{
    bool is_quoted = text.length >= 2 && text.data[0] == '"' && text.data[text.length - 1] == '"';
    return is_quoted ? bytes_of(text.data + 1, text.length - 2) : text;
}

bool read_private_token(struct bytes credentials, struct bytes *token)
{
    if (!bytes_equal_ignoring_case(bytes_take_until(&credentials, ' '), BYTES("PrivateToken")))
        return false;
    *token = BYTES("");
    while (credentials.length) {
        struct bytes parameter = take_parameter(&credentials);
        if (bytes_equal_ignoring_case(http_trim(bytes_take_until(&parameter, '=')), BYTES("token")))
            *token = unquoted(http_trim(parameter));
    }
    return true;
}
