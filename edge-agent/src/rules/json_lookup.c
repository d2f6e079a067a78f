#include "rules/json_lookup.h"

#include "waf/body/body.h"

enum {
    SKIPPING_COST = 4, /* For a byte. */
    UNESCAPING_COST = 200,
};

static bool is_space(uint8_t byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

static bool take(struct bytes *rest, uint8_t wanted)
{
    while (rest->length && is_space(rest->data[0]))
        *rest = bytes_after(*rest, 1);
    bool is_next = rest->length && rest->data[0] == wanted;
    *rest = bytes_after(*rest, is_next);
    return is_next;
}

/* Takes a key or a value of any depth, and gives it without the space around it. */
static struct bytes take_token(struct bytes *rest)
{
    take(rest, ' ');
    size_t depth = 0;
    size_t end = 0;
    for (bool is_quoted = false; end < rest->length; end++) {
        uint8_t byte = rest->data[end];
        bool closes = byte == '}' || byte == ']';
        if (is_quoted && byte == '\\')
            end += end + 1 < rest->length;
        else if (is_quoted || byte == '"')
            is_quoted ^= byte == '"';
        else if (!depth && (closes || byte == ',' || byte == ':' || is_space(byte)))
            break;
        else
            depth = depth + (byte == '{' || byte == '[') - closes;
    }
    struct bytes token = bytes_of(rest->data, end);
    *rest = bytes_after(*rest, end);
    return token;
}

static struct rule_value read_string(struct rule_facts *facts, struct bytes token, struct arena *arena)
{
    if (!bytes_start_with(token, BYTES("\"")))
        return MISSING_VALUE;
    struct bytes inside = bytes_after(token, 1);
    inside.length -= bytes_end_with(inside, BYTES("\""));
    if (!memchr(token.data, '\\', token.length))
        return text_value(inside);
    if (!budget_spend(&facts->budget, UNESCAPING_COST + SKIPPING_COST * token.length))
        return MISSING_VALUE;
    struct parsed_body parsed = body_parse((struct body_input){BODY_JSON, .data = token, .is_cut = true}, arena);
    if (parsed.lacked_room)
        budget_exhaust(&facts->budget);
    return text_value(parsed.count && !parsed.fault ? parsed.items[0].value : inside);
}

static bool is_named(struct rule_facts *facts, struct bytes token, struct bytes name)
{
    struct arena scratch = arena_with_limit(RULE_MEMORY);
    struct rule_value key = read_string(facts, token, &scratch);
    bool is_equal = key.kind == VALUE_TEXT && bytes_equal(key.text, name);
    arena_clear(&scratch);
    return is_equal;
}

static struct bytes find_member(struct rule_facts *facts, struct bytes rest, struct bytes name)
{
    struct bytes found = {0};
    for (bool goes_on = take(&rest, '{'); goes_on; goes_on = take(&rest, ',')) {
        struct bytes key = take_token(&rest);
        if (!take(&rest, ':'))
            break;
        struct bytes value = take_token(&rest);
        if (is_named(facts, key, name))
            found = value;
    }
    return found;
}

static struct bytes find_element(struct bytes rest, int64_t position)
{
    for (bool goes_on = take(&rest, '['); goes_on; goes_on = take(&rest, ',')) {
        struct bytes element = take_token(&rest);
        if (position-- == 0)
            return element;
    }
    return (struct bytes){0};
}

static struct rule_value read_integer(struct bytes token)
{
    bool is_negative = bytes_start_with(token, BYTES("-"));
    uint64_t size = 0;
    if (!bytes_to_number(bytes_after(token, is_negative), (uint64_t)INT64_MAX + is_negative, &size))
        return MISSING_VALUE;
    return integer_value((int64_t)(is_negative ? -size : size));
}

struct rule_value json_lookup(struct rule_facts *facts, struct bytes document, struct rule_array keys)
{
    struct bytes token = document;
    bytes_take_prefix_ignoring_case(&token, BYTES("\xef\xbb\xbf"));
    for (const struct rule_value *key = keys.items; key < keys.items + keys.count; key++) {
        if (!budget_spend(&facts->budget, SKIPPING_COST * token.length))
            return MISSING_VALUE;
        token = key->kind == VALUE_TEXT ? find_member(facts, token, key->text) : find_element(token, key->number);
    }
    return bytes_start_with(token, BYTES("\"")) ? read_string(facts, token, facts->arena) : read_integer(token);
}
