/* The transformations that undo an encoding. Each writes to `out`, as transform.h says, and returns the length. */
#pragma once

#include "base/bytes.h"

size_t decode_base64(struct bytes text, uint8_t *out);
size_t decode_c_escapes(struct bytes text, uint8_t *out);
size_t decode_css(struct bytes text, uint8_t *out);
size_t decode_html_entities(struct bytes text, uint8_t *out);
size_t decode_javascript(struct bytes text, uint8_t *out);

/* %XX alone; that and the plus sign; those and %uXXXX. */
size_t decode_percents(struct bytes text, uint8_t *out);
size_t decode_url(struct bytes text, uint8_t *out);
size_t decode_url_unicode(struct bytes text, uint8_t *out);

/* Spells each character beyond ASCII as %uXXXX, for decode_url_unicode to fold. */
size_t spell_utf8(struct bytes text, uint8_t *out);

/* How many digits in `base`, up to `most`, stand at `at`. `number` gets their value, modulo 2^32. */
size_t read_digits(struct bytes text, size_t at, unsigned base, size_t most, uint32_t *number);

/* The length of the UTF-8 sequence at `at`, be it overlong or a surrogate, or 0 if it is broken. */
size_t read_utf8(struct bytes text, size_t at, uint32_t *character);
bool utf8_is_forbidden(uint32_t character, size_t length);

static inline bool is_space(uint8_t byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static inline bool is_letter_or_digit(uint8_t byte)
{
    return (uint8_t)(ascii_lower(byte) - 'a') < 26 || (uint8_t)(byte - '0') < 10;
}
