#include "rules/functions.h"

#include "rules/collections.h"
#include "rules/json_lookup.h"
#include "rules/replacement.h"
#include "rules/texts.h"
#include "rules/timed_hmac.h"

enum {
    CALL_COST = 40
};

static const struct parameter_type text = {.types = TYPE_TEXT};
static const struct parameter_type texts = {.types = TYPE_TEXTS};
static const struct parameter_type integer = {.types = TYPE_INTEGER};
static const struct parameter_type booleans = {.types = TYPE_BOOLEANS};
static const struct parameter_type address = {.types = TYPE_ADDRESS};
static const struct parameter_type map = {.types = TYPE_MAP};
static const struct parameter_type part = {.types = TYPE_TEXT | TYPE_INTEGER};
static const struct parameter_type countable = {.types = TYPE_TEXT | ARRAY_TYPES};
static const struct parameter_type printable = {.types = TYPE_BOOLEAN | TYPE_INTEGER | TYPE_ADDRESS};

static const struct parameter_type literal = {TYPE_TEXT, true, 0, INT32_MAX, NULL};
static const struct parameter_type separator = {TYPE_TEXT, true, 1, INT32_MAX, NULL};
static const struct parameter_type json_key = {TYPE_TEXT | TYPE_INTEGER, true, 0, INT32_MAX, NULL};
static const struct parameter_type amount = {TYPE_INTEGER, true, 0, INT32_MAX, NULL};
static const struct parameter_type up_to_32 = {TYPE_INTEGER, true, 1, 32, NULL};
static const struct parameter_type up_to_128 = {TYPE_INTEGER, true, 1, 128, NULL};
static const struct parameter_type flags_ru = {TYPE_TEXT, true, 0, 2, "ru"};
static const struct parameter_type flag_s = {TYPE_TEXT, true, 1, 1, "s"};

static const struct function functions[] = {
    {FUNCTION_ALL, "all", TYPE_BOOLEAN, 1, 1, {&booleans}},
    {FUNCTION_ANY, "any", TYPE_BOOLEAN, 1, 1, {&booleans}},
    {FUNCTION_CIDR, "cidr", TYPE_ADDRESS, 3, 3, {&address, &up_to_32, &up_to_128}},
    {FUNCTION_CIDR6, "cidr6", TYPE_ADDRESS, 2, 2, {&address, &up_to_128}},
    {FUNCTION_CONCAT, "concat", TYPE_TEXT, 1, MAX_ARGUMENTS, {&part}},
    {FUNCTION_DECODE_BASE64, "decode_base64", TYPE_TEXT, 1, 1, {&text}},
    {FUNCTION_ENDS_WITH, "ends_with", TYPE_BOOLEAN, 2, 2, {&text}},
    {FUNCTION_HAS_KEY, "has_key", TYPE_BOOLEAN, 2, 2, {&map, &text}},
    {FUNCTION_HAS_VALUE, "has_value", TYPE_BOOLEAN, 2, 2, {&texts, &text}},
    {FUNCTION_IS_TIMED_HMAC_VALID,
     "is_timed_hmac_valid_v0",
     TYPE_BOOLEAN,
     4,
     6,
     {&literal, &text, &amount, &integer, &amount, &flag_s}},
    {FUNCTION_JOIN, "join", TYPE_TEXT, 2, 2, {&texts, &literal}},
    {FUNCTION_LEN, "len", TYPE_INTEGER, 1, 1, {&countable}},
    {FUNCTION_LOOKUP_JSON_INTEGER, "lookup_json_integer", TYPE_INTEGER, 2, MAX_ARGUMENTS, {&text, &json_key}},
    {FUNCTION_LOOKUP_JSON_STRING, "lookup_json_string", TYPE_TEXT, 2, MAX_ARGUMENTS, {&text, &json_key}},
    {FUNCTION_LOWER, "lower", TYPE_TEXT, 1, 1, {&text}},
    {FUNCTION_REGEX_REPLACE, "regex_replace", TYPE_TEXT, 3, 3, {&text, &literal}},
    {FUNCTION_REMOVE_BYTES, "remove_bytes", TYPE_TEXT, 2, 2, {&text, &literal}},
    {FUNCTION_SPLIT, "split", TYPE_TEXTS, 2, 3, {&text, &separator, &up_to_128}},
    {FUNCTION_STARTS_WITH, "starts_with", TYPE_BOOLEAN, 2, 2, {&text}},
    {FUNCTION_SUBSTRING, "substring", TYPE_TEXT, 2, 3, {&text, &integer}},
    {FUNCTION_TO_STRING, "to_string", TYPE_TEXT, 1, 1, {&printable}},
    {FUNCTION_UPPER, "upper", TYPE_TEXT, 1, 1, {&text}},
    {FUNCTION_URL_DECODE, "url_decode", TYPE_TEXT, 1, 2, {&text, &flags_ru}},
    {FUNCTION_WILDCARD_REPLACE, "wildcard_replace", TYPE_TEXT, 3, 4, {&text, &literal, &literal, &flag_s}},
};

const struct function *function_at(size_t index)
{
    return index < COUNT_OF(functions) ? &functions[index] : NULL;
}

const struct parameter_type *function_parameter(const struct function *function, size_t position)
{
    while (position >= COUNT_OF(function->parameters) || !function->parameters[position])
        position--;
    return function->parameters[position];
}

const struct function *function_named(struct bytes name)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (bytes_equal(name, bytes_of_text(functions[i].name)))
            return &functions[i];
    return NULL;
}

static struct rule_value network_of(struct rule_facts *facts, struct bytes whole, int64_t ipv4_bits, int64_t ipv6_bits)
{
    uint8_t *network = rule_facts_allocate(facts, whole.length);
    if (!network)
        return MISSING_VALUE;
    int64_t bits = whole.length == IPV4_WIDTH ? ipv4_bits : ipv6_bits;
    for (size_t i = 0; i < whole.length; i++, bits -= 8)
        network[i] = bits >= 8 ? whole.data[i] : bits > 0 ? whole.data[i] & 0xff00 >> bits : 0;
    return address_value(bytes_of(network, whole.length));
}

/* What is missing counts as empty. */
static struct rule_value concatenate(struct rule_facts *facts, const struct rule_value *arguments, size_t count)
{
    struct rule_value parts[MAX_ARGUMENTS];
    for (size_t i = 0; i < count; i++)
        parts[i] = text_value(text_of(facts, arguments[i]).text);
    return text_join(facts, (struct rule_array){parts, count}, BYTES(""));
}

static bool has_value(struct rule_facts *facts, struct rule_array array, struct bytes sought)
{
    for (const struct rule_value *item = array.items; item < array.items + array.count; item++) {
        if (!budget_spend(&facts->budget, 4 + (item->text.length == sought.length ? sought.length : 0)))
            return false;
        if (bytes_equal(item->text, sought))
            return true;
    }
    return false;
}

/* A negative one counts from the end. */
static size_t position_in(struct bytes whole, int64_t position)
{
    int64_t length = (int64_t)whole.length;
    position += position < 0 ? length : 0;
    return (size_t)(position < 0 ? 0 : position > length ? length : position);
}

static struct rule_value substring(struct bytes whole, int64_t start, int64_t end)
{
    size_t from = position_in(whole, start);
    size_t to = position_in(whole, end);
    return text_value(bytes_after(bytes_of(whole.data, to), from < to ? from : to));
}

static unsigned decoding_of(struct bytes flags)
{
    unsigned decoding = 0;
    for (size_t i = 0; i < flags.length; i++)
        decoding |= flags.data[i] == 'r' ? DECODING_REPEATS : DECODING_TAKES_UNICODE;
    return decoding;
}

static struct rule_value if_of_kind(struct rule_value value, enum rule_value_kind kind)
{
    return value.kind == kind ? value : MISSING_VALUE;
}

static struct rule_value call(struct rule_facts *facts, const struct node *node, const struct rule_value *given)
{
    size_t count = node->operand_count;
    struct bytes first = given[0].text;
    struct rule_array others = {given + 1, count - 1};
    switch (node->function->id) {
    case FUNCTION_ALL:
    case FUNCTION_ANY:
        break;
    case FUNCTION_CIDR:
        return network_of(facts, first, given[1].number, given[2].number);
    case FUNCTION_CIDR6:
        return network_of(facts, first, 32, given[1].number);
    case FUNCTION_CONCAT:
        return concatenate(facts, given, count);
    case FUNCTION_DECODE_BASE64:
        return text_decode_base64(facts, first);
    case FUNCTION_ENDS_WITH:
        return boolean_value(budget_spend(&facts->budget, given[1].text.length) &&
                             bytes_end_with(first, given[1].text));
    case FUNCTION_HAS_KEY:
        return boolean_value(map_lookup(facts, given[0], given[1].text).kind != VALUE_MISSING);
    case FUNCTION_HAS_VALUE:
        return boolean_value(has_value(facts, given[0].array, given[1].text));
    case FUNCTION_IS_TIMED_HMAC_VALID: {
        struct timed_hmac terms = {first, given[2].number, given[3].number, count > 4 ? given[4].number : 0, count > 5};
        return boolean_value(timed_hmac_is_valid(facts, given[1].text, terms));
    }
    case FUNCTION_JOIN:
        return text_join(facts, given[0].array, given[1].text);
    case FUNCTION_LEN:
        return size_value(given[0].kind == VALUE_ARRAY ? given[0].array.count : first.length);
    case FUNCTION_LOOKUP_JSON_INTEGER:
        return if_of_kind(json_lookup(facts, first, others), VALUE_INTEGER);
    case FUNCTION_LOOKUP_JSON_STRING:
        return if_of_kind(json_lookup(facts, first, others), VALUE_TEXT);
    case FUNCTION_LOWER:
        return text_in_case(facts, first, LOWER_CASE);
    case FUNCTION_REGEX_REPLACE:
        return replace_by_regex(facts, first, node->regex, given[2].text);
    case FUNCTION_REMOVE_BYTES:
        return text_without(facts, first, given[1].text);
    case FUNCTION_SPLIT:
        return text_split(facts, first, given[1].text, count > 2 ? (size_t)given[2].number : SIZE_MAX);
    case FUNCTION_STARTS_WITH:
        return boolean_value(budget_spend(&facts->budget, given[1].text.length) &&
                             bytes_start_with(first, given[1].text));
    case FUNCTION_SUBSTRING:
        return substring(first, given[1].number, count > 2 ? given[2].number : INT64_MAX);
    case FUNCTION_TO_STRING:
        return text_of(facts, given[0]);
    case FUNCTION_UPPER:
        return text_in_case(facts, first, UPPER_CASE);
    case FUNCTION_URL_DECODE:
        return text_url_decode(facts, first, count > 1 ? decoding_of(given[1].text) : 0);
    case FUNCTION_WILDCARD_REPLACE:
        return replace_by_wildcard(facts, first, node->wildcard, given[2].text);
    }
    return MISSING_VALUE;
}

struct rule_value function_call(struct rule_facts *facts, const struct node *node, const struct rule_value *arguments)
{
    bool is_possible = budget_spend(&facts->budget, CALL_COST + 2 * node->operand_count);
    for (size_t i = 0; i < node->operand_count && node->function->id != FUNCTION_CONCAT; i++)
        is_possible &= arguments[i].kind != VALUE_MISSING;
    if (is_possible)
        return call(facts, node, arguments);
    return node->function->result == TYPE_BOOLEAN ? boolean_value(false) : MISSING_VALUE;
}
