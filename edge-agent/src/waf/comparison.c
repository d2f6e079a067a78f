#include "waf/comparison.h"

#include "waf/escapes.h"
#include "waf/injection.h"

enum {
    COST_OF_A_COMPARISON = 10
};

static bool find_byte_outside(const bool *allows_byte, struct bytes text, struct bytes *found)
{
    for (size_t at = 0; at < text.length; at++) {
        if (!allows_byte[text.data[at]]) {
            *found = bytes_after(text, at);
            return true;
        }
    }
    return false;
}

static bool find_bad_url_encoding(struct bytes text, struct bytes *found)
{
    uint32_t byte;
    for (size_t at = 0; at < text.length; at++) {
        if (text.data[at] == '%' && read_digits(text, at + 1, 16, 2, &byte) != 2) {
            *found = bytes_after(text, at);
            return true;
        }
    }
    return false;
}

static bool find_bad_utf8(struct bytes text, struct bytes *found)
{
    uint32_t character;
    for (size_t at = 0, length; at < text.length; at += length) {
        length = read_utf8(text, at, &character);
        if (!length || utf8_is_forbidden(character, length)) {
            *found = bytes_after(text, at);
            return true;
        }
    }
    return false;
}

/* As atoll reads it. */
static int64_t number_in(struct bytes text)
{
    size_t at = 0;
    while (at < text.length && is_space(text.data[at]))
        at++;
    bool is_negative = at < text.length && text.data[at] == '-';
    at += at < text.length && (is_negative || text.data[at] == '+');
    int64_t number = 0;
    for (; at < text.length && (uint8_t)(text.data[at] - '0') < 10; at++)
        if (__builtin_mul_overflow(number, 10, &number) || __builtin_add_overflow(number, text.data[at] - '0', &number))
            return is_negative ? INT64_MIN : INT64_MAX;
    return is_negative ? -number : number;
}

static bool holds(const struct comparison *comparison, struct bytes argument, struct bytes text, struct bytes *found,
                  struct work *work)
{
    switch (comparison->kind) {
    case COMPARISON(PHRASES):
        return phrases_find(comparison->phrases, text, found);
    case COMPARISON(BYTE_OUTSIDE):
        return find_byte_outside(comparison->allows_byte, text, found);
    case COMPARISON(BAD_URL_ENCODING):
        return find_bad_url_encoding(text, found);
    case COMPARISON(BAD_UTF8):
        return find_bad_utf8(text, found);
    case COMPARISON(SQL_INJECTION):
        return is_sql_injection(text, work);
    case COMPARISON(CROSS_SITE_SCRIPTING):
        return is_cross_site_scripting(text, work);
    case COMPARISON(EQUALS):
        return bytes_equal(text, argument);
    case COMPARISON(CONTAINS):
        return bytes_contain(text, argument);
    case COMPARISON(BEGINS_WITH):
        return bytes_start_with(text, argument);
    case COMPARISON(ENDS_WITH):
        return bytes_end_with(text, argument);
    case COMPARISON(WITHIN):
        return bytes_contain(argument, text);
    case COMPARISON(NUMBER_EQUAL):
        return number_in(text) == number_in(argument);
    case COMPARISON(NUMBER_LESS):
        return number_in(text) < number_in(argument);
    case COMPARISON(NUMBER_LESS_OR_EQUAL):
        return number_in(text) <= number_in(argument);
    case COMPARISON(NUMBER_GREATER):
        return number_in(text) > number_in(argument);
    case COMPARISON(NUMBER_GREATER_OR_EQUAL):
        return number_in(text) >= number_in(argument);
    default:
        return false;
    }
}

bool comparison_matches(const struct comparison *comparison, struct bytes argument, struct bytes text,
                        struct bytes *found, struct work *work)
{
    struct bytes part = text;
    bool is_met;
    if (comparison->kind == COMPARISON(REGEX))
        is_met = matcher_find(comparison->matcher, text, &part, found ? 1 : 0, work);
    else
        is_met = work_spend(work, COST_OF_A_COMPARISON + text.length) && holds(comparison, argument, text, &part, work);
    if (found)
        *found = part;
    return is_met != comparison->is_negated && !work_ran_out(work);
}
