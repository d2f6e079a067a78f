#include "waf/body/parser.h"

enum {
    FIRST_CAPACITY = 16
};

static bool ends_with(struct bytes text, struct bytes suffix)
{
    return text.length >= suffix.length &&
           bytes_equal_ignoring_case(bytes_after(text, text.length - suffix.length), suffix);
}

enum body_format body_format_of(struct bytes content_type)
{
    /* PHP and others end the type at a comma or a space as well. */
    struct bytes type = bytes_of(content_type.data, 0);
    while (type.length < content_type.length && !strchr(";, \t", type.data[type.length]))
        type.length++;
    struct bytes rest = type;
    if (bytes_take_prefix_ignoring_case(&rest, BYTES("application/x-www-form-urlencoded")))
        return BODY_FORM;
    if (bytes_take_prefix_ignoring_case(&rest, BYTES("multipart/form-data")))
        return BODY_MULTIPART;
    if (ends_with(type, BYTES("json")) || bytes_take_prefix_ignoring_case(&rest, BYTES("application/json")))
        return BODY_JSON;
    return ends_with(type, BYTES("/xml")) || ends_with(type, BYTES("+xml")) ? BODY_XML : BODY_OPAQUE;
}

struct parsed_body body_parse(struct body_input input, struct arena *arena)
{
    static void (*const parsers[])(struct body_parser *) = {
        [BODY_FORM] = parse_form,
        [BODY_MULTIPART] = parse_multipart,
        [BODY_JSON] = parse_json,
        [BODY_XML] = parse_xml,
    };
    struct body_parser parser = {.input = input, .arena = arena};
    if (input.format != BODY_OPAQUE && input.data.length)
        parsers[input.format](&parser);
    return parser.parsed;
}

void *parser_allocate(struct body_parser *parser, size_t size)
{
    void *room = arena_allocate(parser->arena, size);
    parser->parsed.lacked_room |= !room;
    return room;
}

bool parser_add(struct body_parser *parser, enum body_item_kind kind, struct bytes name, struct bytes value)
{
    struct parsed_body *parsed = &parser->parsed;
    if (parsed->count == parsed->capacity) {
        size_t capacity = parsed->capacity ? 2 * parsed->capacity : FIRST_CAPACITY;
        struct body_item *items = parser_allocate(parser, capacity * sizeof *items);
        if (!items)
            return false;
        if (parsed->count)
            memcpy(items, parsed->items, parsed->count * sizeof *items);
        parsed->items = items;
        parsed->capacity = capacity;
    }
    parsed->items[parsed->count++] = (struct body_item){kind, name, value};
    return !parsed->lacked_room;
}

bool parser_fail(struct body_parser *parser, const char *fault, struct bytes rest)
{
    parser->parsed.fault = fault;
    parser_add(parser, ITEM_ARGUMENT, BYTES(""), rest);
    return false;
}
