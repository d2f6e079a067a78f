#include "rules/texts.h"

#include "base/writer.h"

enum {
    FORMATTING_COST = 200,
    DECODING_COST = 8, /* For a byte. */
};

static struct writer make_room(struct rule_facts *facts, size_t size)
{
    return writer_on(rule_facts_allocate(facts, size), size);
}

struct rule_value text_of(struct rule_facts *facts, struct rule_value value)
{
    if (value.kind == VALUE_BOOLEAN)
        return text_value(value.number ? BYTES("true") : BYTES("false"));
    if (value.kind != VALUE_INTEGER && value.kind != VALUE_ADDRESS)
        return value.kind == VALUE_TEXT ? value : MISSING_VALUE;
    struct writer text = make_room(facts, INET6_ADDRSTRLEN);
    if (!text.data || !budget_spend(&facts->budget, FORMATTING_COST))
        return MISSING_VALUE;
    struct ip_address address;
    if (value.kind == VALUE_ADDRESS && ip_address_from_bytes(value.text, &address))
        return text_value(bytes_of_text(ip_address_format(&address, (char *)text.data)));
    if (value.number < 0)
        write_u8(&text, '-');
    write_decimal(&text, value.number < 0 ? -(uint64_t)value.number : (uint64_t)value.number);
    return text_value(writer_bytes(&text));
}

struct rule_value text_join(struct rule_facts *facts, struct rule_array parts, struct bytes separator)
{
    size_t length = 0;
    for (size_t i = 0; i < parts.count; i++)
        length += parts.items[i].text.length + separator.length;
    struct writer joined = make_room(facts, length);
    if (!joined.data || !budget_spend(&facts->budget, sizeof *parts.items * parts.count))
        return MISSING_VALUE;
    for (size_t i = 0; i < parts.count; i++) {
        write_bytes(&joined, i ? separator : BYTES(""));
        write_bytes(&joined, parts.items[i].text);
    }
    return text_value(writer_bytes(&joined));
}

/* Below 256 bytes glibc may compare the whole of `sought` at every place, and above that it uses a slower method. */
static uint64_t searching_cost(struct bytes text, struct bytes sought)
{
    return text.length < sought.length ? 0 : text.length * (sought.length < 256 ? 3 + sought.length / 32 : 10);
}

static const uint8_t *search(struct bytes text, struct bytes sought)
{
    return text.length < sought.length ? NULL : memmem(text.data, text.length, sought.data, sought.length);
}

const uint8_t *text_find(struct rule_facts *facts, struct bytes text, struct bytes sought)
{
    if (!sought.length)
        return text.data ? text.data : BYTES("").data;
    return budget_spend(&facts->budget, searching_cost(text, sought)) ? search(text, sought) : NULL;
}

struct rule_value text_split(struct rule_facts *facts, struct bytes text, struct bytes separator, size_t limit)
{
    if (!budget_spend(&facts->budget, 2 * searching_cost(text, separator)))
        return MISSING_VALUE;
    size_t count = 1;
    const uint8_t *found = NULL;
    for (struct bytes rest = text; count < limit && (found = search(rest, separator)); count++)
        rest = bytes_after(rest, (size_t)(found - rest.data) + separator.length);
    struct rule_value *parts = rule_facts_allocate(facts, count * sizeof *parts);
    if (!parts)
        return MISSING_VALUE;
    for (size_t i = 0; i + 1 < count; i++) {
        parts[i] = text_value(bytes_of(text.data, (size_t)(search(text, separator) - text.data)));
        text = bytes_after(text, parts[i].text.length + separator.length);
    }
    parts[count - 1] = text_value(text);
    return array_value(parts, count);
}

struct rule_value text_in_case(struct rule_facts *facts, struct bytes text, enum letter_case wanted)
{
    uint8_t *changed = rule_facts_allocate(facts, text.length);
    if (!changed)
        return MISSING_VALUE;
    uint8_t first_to_change = wanted == LOWER_CASE ? 'A' : 'a';
    for (size_t i = 0; i < text.length; i++)
        changed[i] = text.data[i] ^ ((uint8_t)(text.data[i] - first_to_change) < 26 ? 0x20 : 0);
    return text_value(bytes_of(changed, text.length));
}

struct rule_value text_without(struct rule_facts *facts, struct bytes text, struct bytes unwanted)
{
    uint8_t *kept = rule_facts_allocate(facts, text.length);
    if (!kept || !budget_spend(&facts->budget, unwanted.length))
        return MISSING_VALUE;
    bool is_unwanted[256] = {0};
    for (size_t i = 0; i < unwanted.length; i++)
        is_unwanted[unwanted.data[i]] = true;
    size_t length = 0;
    for (size_t i = 0; i < text.length; i++) {
        kept[length] = text.data[i];
        length += !is_unwanted[text.data[i]];
    }
    return text_value(bytes_of(kept, length));
}

/* The number in the `digits` hex digits after `prefix` with which `text` ends, or -1. */
static int32_t final_escape(struct bytes text, struct bytes prefix, size_t digits)
{
    if (text.length < digits || !bytes_end_with(bytes_of(text.data, text.length - digits), prefix))
        return -1;
    int32_t number = 0;
    for (size_t i = text.length - digits; i < text.length && number >= 0; i++)
        number = hex_digit_value(text.data[i]) < 0 ? -1 : number << 4 | hex_digit_value(text.data[i]);
    return number;
}

static bool may_end_in_escape(const struct writer *out, unsigned decoding)
{
    return out->length >= 3 && (out->data[out->length - 3] == '%' || decoding & DECODING_TAKES_UNICODE);
}

/* Decodes the escape with which `out` ends, if there is one after `settled`. Half a surrogate pair is none. */
static bool decode_final_escape(struct writer *out, size_t settled, unsigned decoding)
{
    struct bytes open = bytes_after(writer_bytes(out), settled);
    int32_t number = final_escape(open, BYTES("%"), 2);
    if (number >= 0) {
        writer_rewind(out, out->length - 3);
        write_u8(out, (uint8_t)number);
        return true;
    }
    number = decoding & DECODING_TAKES_UNICODE ? final_escape(open, BYTES("%u"), 4) : -1;
    int32_t high =
        number >= 0xdc00 && number <= 0xdfff ? final_escape(bytes_of(open.data, open.length - 6), BYTES("%u"), 4) : -1;
    bool is_pair = high >= 0xd800 && high <= 0xdbff;
    if (!is_pair && (number < 0 || (number >= 0xd800 && number <= 0xdfff)))
        return false;
    writer_rewind(out, out->length - (is_pair ? 12 : 6));
    write_utf8(out, (uint32_t)(is_pair ? 0x10000 + ((high & 0x3ff) << 10 | (number & 0x3ff)) : number));
    return true;
}

/* Escapes are decoded as they are completed, so that any depth of them takes one pass. */
struct rule_value text_url_decode(struct rule_facts *facts, struct bytes text, unsigned decoding)
{
    if (!budget_spend(&facts->budget, DECODING_COST * text.length))
        return MISSING_VALUE;
    struct bytes rest = text;
    size_t plain = bytes_take_until(&rest, '%').length;
    bool keeps_plus = decoding & DECODING_KEEPS_PLUS;
    if (plain == text.length && (keeps_plus || !plain || !memchr(text.data, '+', plain)))
        return text_value(text);
    struct writer out = make_room(facts, text.length);
    if (!out.data)
        return MISSING_VALUE;
    for (size_t i = 0; i < plain; i++)
        out.data[i] = text.data[i] == '+' && !keeps_plus ? ' ' : text.data[i];
    size_t settled = out.length = plain;
    for (size_t i = plain; i < text.length; i++) {
        out.data[out.length++] = text.data[i];
        while (may_end_in_escape(&out, decoding) && decode_final_escape(&out, settled, decoding))
            settled = decoding & DECODING_REPEATS ? 0 : out.length;
        if (out.length > settled && out.data[out.length - 1] == '+' && !keeps_plus)
            out.data[out.length - 1] = ' ';
    }
    return text_value(writer_bytes(&out));
}

static int base64_digit_value(uint8_t digit)
{
    if ((uint8_t)(ascii_lower(digit) - 'a') < 26)
        return digit >= 'a' ? digit - 'a' + 26 : digit - 'A';
    if ((uint8_t)(digit - '0') < 10)
        return digit - '0' + 52;
    return digit == '+' || digit == '-' ? 62 : digit == '/' || digit == '_' ? 63 : -1;
}

struct rule_value text_decode_base64(struct rule_facts *facts, struct bytes text)
{
    struct writer out = make_room(facts, text.length);
    if (!out.data || !budget_spend(&facts->budget, DECODING_COST * text.length))
        return MISSING_VALUE;
    for (int padding = 0; padding < 2 && bytes_end_with(text, BYTES("=")); padding++)
        text.length--;
    uint32_t bits = 0;
    for (size_t i = 0; i < text.length; i++) {
        int digit = base64_digit_value(text.data[i]);
        if (digit < 0)
            return MISSING_VALUE;
        bits = bits << 6 | (uint32_t)digit;
        if (i % 4)
            write_u8(&out, (uint8_t)(bits >> (6 - 2 * (i % 4))));
    }
    return text.length % 4 == 1 ? MISSING_VALUE : text_value(writer_bytes(&out));
}
