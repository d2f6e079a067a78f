#include "rules/collections.h"

#include "rules/likeness.h"
#include "rules/texts.h"
#include "waf/body/body.h"

#include <stdlib.h>

enum {
    HELD_APART = 3,
    PAIR_COST = 4,
    PARSING_COST = 20, /* For a byte. */
    FULL_WEIGHT = 1000,
};

static size_t count_parts(struct bytes text, uint8_t separator)
{
    size_t count = 0;
    for (; text.length; count++)
        bytes_take_until(&text, separator);
    return count;
}

static struct rule_value collect_headers(struct rule_facts *facts, const struct http_fields *fields,
                                         struct http_body body, const struct http_request *request)
{
    struct rule_pair *pairs = rule_facts_allocate(facts, (fields->count + HELD_APART) * sizeof *pairs);
    if (!pairs)
        return MISSING_VALUE;
    size_t count = 0;
    if (request)
        pairs[count++] = (struct rule_pair){BYTES("host"), request->host};
    for (size_t i = 0; i < fields->count; i++)
        pairs[count++] = (struct rule_pair){fields->items[i].name, fields->items[i].value};
    if (body.has_length)
        pairs[count++] = (struct rule_pair){BYTES("content-length"), text_of(facts, size_value(body.length)).text};
    if (request && request->wants_websocket)
        pairs[count++] = (struct rule_pair){BYTES("upgrade"), BYTES("websocket")};
    struct rule_value map = map_value(pairs, count);
    map.folds_names = true;
    return map;
}

struct rule_value collect_request_headers(struct rule_facts *facts)
{
    return collect_headers(facts, &facts->request->fields, facts->request->body, facts->request);
}

struct rule_value collect_response_headers(struct rule_facts *facts)
{
    return collect_headers(facts, &facts->response->fields, facts->response->body, NULL);
}

static struct rule_value collect_pairs(struct rule_facts *facts, struct bytes text, uint8_t separator, bool is_cookie)
{
    struct rule_pair *pairs = rule_facts_allocate(facts, count_parts(text, separator) * sizeof *pairs);
    if (!pairs)
        return MISSING_VALUE;
    size_t count = 0;
    while (text.length) {
        if (text.data[0] == separator || (is_cookie && (text.data[0] == ' ' || text.data[0] == '\t'))) {
            text = bytes_after(text, 1);
            continue;
        }
        struct bytes value = bytes_take_until(&text, separator);
        struct bytes name = bytes_take_until(&value, '=');
        if (is_cookie) {
            name = text_url_decode(facts, http_trim(name), DECODING_KEEPS_PLUS).text;
            value = http_trim(value);
        }
        pairs[count++] = (struct rule_pair){name, value};
    }
    return map_value(pairs, count);
}

struct rule_value collect_cookies(struct rule_facts *facts, struct bytes header)
{
    return collect_pairs(facts, header, ';', true);
}

struct rule_value collect_arguments(struct rule_facts *facts, struct bytes text)
{
    return collect_pairs(facts, text, '&', false);
}

struct rule_value collect_parts(struct rule_facts *facts, struct bytes content_type)
{
    if (!budget_spend(&facts->budget, PARSING_COST * facts->body.length))
        return MISSING_VALUE;
    struct body_input input = {BODY_MULTIPART, content_type, facts->body, facts->is_body_truncated};
    struct parsed_body parsed = body_parse(input, facts->arena);
    if (parsed.lacked_room)
        budget_exhaust(&facts->budget);
    struct rule_pair *pairs = rule_facts_allocate(facts, parsed.count * sizeof *pairs);
    if (!pairs)
        return MISSING_VALUE;
    size_t count = 0;
    for (size_t i = 0; i < parsed.count; i++)
        if (parsed.items[i].kind != ITEM_PART_HEADER)
            pairs[count++] = (struct rule_pair){parsed.items[i].name, parsed.items[i].value};
    return map_value(pairs, count);
}

struct language {
    struct bytes tag;
    unsigned weight;
};

/* In thousandths (RFC 9110, 12.4.2). */
static unsigned read_weight(struct bytes parameter)
{
    if (!bytes_take_prefix_ignoring_case(&parameter, BYTES("q=0")))
        return FULL_WEIGHT;
    unsigned weight = 0;
    for (size_t i = 1; i <= 3; i++) {
        uint8_t digit = i < parameter.length ? (uint8_t)(parameter.data[i] - '0') : 0;
        weight = 10 * weight + (digit < 10 ? digit : 0);
    }
    return weight;
}

static int by_preference(const void *first, const void *second)
{
    const struct language *a = first;
    const struct language *b = second;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return (a->tag.data > b->tag.data) - (a->tag.data < b->tag.data);
}

struct rule_value collect_languages(struct rule_facts *facts, struct bytes header)
{
    size_t most = count_parts(header, ',');
    struct language *languages = rule_facts_allocate(facts, most * sizeof *languages);
    struct rule_value *tags = rule_facts_allocate(facts, most * sizeof *tags);
    if (!languages || !tags)
        return MISSING_VALUE;
    size_t count = 0;
    while (header.length) {
        struct bytes item = bytes_take_until(&header, ',');
        struct bytes tag = http_trim(bytes_take_until(&item, ';'));
        if (tag.length && !bytes_equal(tag, BYTES("*")))
            languages[count++] = (struct language){tag, read_weight(http_trim(item))};
    }
    /* Browsers send them in order. */
    for (size_t i = 1; i < count; i++)
        if (languages[i].weight > languages[i - 1].weight) {
            qsort(languages, count, sizeof *languages, by_preference);
            break;
        }
    for (size_t i = 0; i < count; i++)
        tags[i] = text_value(languages[i].tag);
    return array_value(tags, count);
}

struct rule_value collect_header(struct rule_facts *facts, struct bytes name, struct bytes separator)
{
    const struct http_fields *fields = &facts->request->fields;
    struct bytes found = BYTES("");
    size_t count = 0;
    for (size_t i = 0; i < fields->count; i++)
        if (are_alike(fields->items[i].name,
                      name)) { /* Only a carriage return is like a hyphen, and no name has one. */
            found = fields->items[i].value;
            count++;
        }
    if (count <= 1)
        return text_value(found);
    struct rule_value all = map_lookup(facts, collect_request_headers(facts), name);
    return all.kind == VALUE_ARRAY ? text_join(facts, all.array, separator) : MISSING_VALUE;
}

struct rule_value map_column(struct rule_facts *facts, struct rule_map map, bool wants_names)
{
    struct rule_value *items = rule_facts_allocate(facts, map.count * sizeof *items);
    if (!items)
        return MISSING_VALUE;
    /* Member by member, since gcc builds a whole value on the stack and stalls as it reads that back. */
    for (size_t i = 0; i < map.count; i++) {
        items[i].kind = VALUE_TEXT;
        items[i].text = wants_names ? map.pairs[i].name : map.pairs[i].value;
    }
    return array_value(items, map.count);
}

static bool is_under_key(struct bytes name, struct bytes key, bool folds_name)
{
    if (name.length != key.length)
        return false;
    for (size_t i = 0; i < key.length; i++)
        if ((folds_name ? ascii_lower(name.data[i]) : name.data[i]) != key.data[i])
            return false;
    return true;
}

struct rule_value map_lookup(struct rule_facts *facts, struct rule_value map, struct bytes key)
{
    if (map.kind != VALUE_MAP)
        return MISSING_VALUE;
    const struct rule_pair *end = map.map.pairs + map.map.count;
    size_t count = 0;
    uint64_t cost = PAIR_COST * map.map.count;
    for (const struct rule_pair *pair = map.map.pairs; pair < end; pair++)
        if (pair->name.length == key.length) {
            count += is_under_key(pair->name, key, map.folds_names);
            cost += 2 * key.length;
        }
    bool is_found = budget_spend(&facts->budget, cost) && count;
    struct rule_value *items = is_found ? rule_facts_allocate(facts, count * sizeof *items) : NULL;
    if (!items)
        return MISSING_VALUE;
    count = 0;
    for (const struct rule_pair *pair = map.map.pairs; pair < end; pair++)
        if (is_under_key(pair->name, key, map.folds_names))
            items[count++] = text_value(pair->value);
    return array_value(items, count);
}
