#include "invention.h"

#include "../support/sample.h"
#include "rules/fields.h"
#include "rules/functions.h"
#include "rules/list.h"

#define ONE_OF(inventor, array) ((array)[invent_below(inventor, COUNT_OF(array))])

enum {
    DEEPEST = 5,
    MOST_OPERANDS = 3,
    TEXT_ROOM = 1024,
};

static const char *const words[] = {
    "abc",
    "ABC",
    "a",
    "b",
    "/",
    ".php",
    "abcabcabd",
    "=",
    "&",
    "; ",
    "%41",
    "%2541",
    "+",
    "%u2601",
    "%ud83d%ude00",
    "\xc3\xa9",
    "\xc3\x89t\xc3\xa9",
    "@[`{",
    "\x01\x02",
    "YWJj",
    "host",
    "cookie",
    "a.example.test",
    "de;q=0.5,",
    "token",
};
static const char *const documents[] = {
    "\xef\xbb\xbf{\"a\": [1, \"x\\n\", {\"b\": -2}], \"ab\\u0063\": \"abc\", \"b\": 3}",
    "--cut\r\nContent-Disposition: form-data; name=abc\r\n\r\nabc\r\n--cut--\r\n",
    "/abc1800000000-AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA",
    "abc=abc&a=ABC&a=b",
};
static const char *const regex_parts[] = {
    "|",    "|",         ".",    ".*",   "^",  "$",   "(?i)",  "[ab]",
    "[^a]", "(abc|abd)", "(b)?", "a{2}", "c+", "\\b", "\\xc3", "[\xa9\x89]",
};
static const char *const replacements[] = {"", "abc", "$$", "${1}", "${2}a${1}"};
static const char *const header_names[] = {"abc", "A", "Cookie", "User-Agent", "Referer", "Accept-Language"};
static const char *const content_types[] = {"application/x-www-form-urlencoded", "multipart/form-data; boundary=cut",
                                            "Text/Plain"};
static const int64_t numbers[] = {0, 1, 2, 3, 4, -1, -3, 200, 1800000000, INT64_MAX, INT64_MIN};
static const uint8_t address_bytes[] = {0, 0, 0, 0, 192, 0, 2, 1, 255, 255, 255, 255, 32, 1, 13, 184, 0, 0, 0, 1};
static const char *const lists[] = {
    "\x08\x01\x12\x08\x01\x01\x01\x01\xc1\x01\x01\x01",
    "\x08\x02\x12\x08\x01\x01\x01\x01\xff\xff\xff\xff",
};
static const uint8_t hostname_list[] = "\x08\x03\x22\x11*.example.testabc\x2a\x08\0\0\0\x0e\0\0\0\x11";

unsigned invent_below(struct inventor *inventor, unsigned limit)
{
    return read_u8(&inventor->choices) % limit;
}

static bool once_in(struct inventor *inventor, unsigned times)
{
    return invent_below(inventor, times) == times - 1;
}

/* Words, with any of `extras` among them. The copy has no slack, so a sanitizer sees a read beyond it. */
static struct bytes compose(struct inventor *inventor, const char *const *extras, unsigned extra_count, unsigned most)
{
    uint8_t room[TEXT_ROOM];
    struct writer text = writer_on(room, sizeof room);
    for (unsigned count = once_in(inventor, 2) ? invent_below(inventor, most + 1) : 1; count; count--)
        if (once_in(inventor, 32))
            write_bytes(&text, read_bytes(&inventor->choices, invent_below(inventor, 24)));
        else if (once_in(inventor, 3))
            write_text(&text, extras[invent_below(inventor, extra_count)]);
        else
            write_text(&text, words[invent_below(inventor, once_in(inventor, 2) ? COUNT_OF(words) : 4)]);
    return arena_copy(inventor->arena, writer_bytes(&text));
}

struct bytes invent_text(struct inventor *inventor)
{
    return once_in(inventor, 8) ? compose(inventor, documents, COUNT_OF(documents), 2)
                                : compose(inventor, words, COUNT_OF(words), 4);
}

struct bytes invent_regex(struct inventor *inventor)
{
    return compose(inventor, regex_parts, COUNT_OF(regex_parts), 8);
}

static struct bytes invent_wildcard(struct inventor *inventor)
{
    static const char *const parts[] = {"*a", "c*", "*abc*", "\\*", "\\\\"};
    return compose(inventor, parts, COUNT_OF(parts), 5);
}

static struct bytes invent_address(struct inventor *inventor, bool is_wide)
{
    return bytes_of(address_bytes + invent_below(inventor, 5), is_wide ? IPV6_WIDTH : IPV4_WIDTH);
}

static enum rule_type invent_type(struct inventor *inventor, unsigned types)
{
    for (unsigned skipped = invent_below(inventor, (unsigned)__builtin_popcount(types)); skipped; skipped--)
        types &= types - 1;
    return types & -types;
}

static void grow(struct inventor *inventor, struct tree *tree, enum rule_type type, unsigned depth);

static void add_text(struct tree *tree, struct bytes text)
{
    tree_add(tree, NODE(TEXT), 0, text);
}

static void grow_literal(struct inventor *inventor, struct tree *tree, enum rule_type type)
{
    if (type == TYPE_TEXT)
        add_text(tree, invent_text(inventor));
    else if (type == TYPE_ADDRESS)
        tree_add(tree, NODE(ADDRESS), 0, invent_address(inventor, once_in(inventor, 2)));
    else if (type == TYPE_INTEGER)
        tree_add(tree, NODE(INTEGER), 0, BYTES(""))->number = ONE_OF(inventor, numbers);
    else
        tree_add(tree, NODE(BOOLEAN), 0, BYTES(""))->number = once_in(inventor, 2);
}

static void grow_leaf(struct inventor *inventor, struct tree *tree, enum rule_type type)
{
    const struct field *fitting[UINT8_MAX];
    unsigned count = 0;
    for (size_t i = 0; field_at(i); i++)
        if (field_at(i)->type == type)
            fitting[count++] = field_at(i);
    if (!count)
        tree_write(tree, type == TYPE_INTEGERS ? "http.request.headers.values EACH/1 len/1"
                                               : "http.request.uri.args.values EACH/1 'abc CONTAINS/2");
    else if (!(type & (TYPE_TEXTS | TYPE_MAP)) && once_in(inventor, 16))
        grow_literal(inventor, tree, type);
    else
        tree_add(tree, NODE(FIELD), 0, bytes_of_text(fitting[invent_below(inventor, count)]->name));
}

static void grow_operand(struct inventor *inventor, struct tree *tree, unsigned types, bool is_each, unsigned depth)
{
    enum rule_type type = invent_type(inventor, is_each ? types & ELEMENT_TYPES : types);
    grow(inventor, tree, is_each ? type << ARRAY_SHIFT : type, depth);
    if (is_each)
        tree_add(tree, NODE(EACH), 1, BYTES(""));
}

static void grow_set(struct inventor *inventor, struct tree *tree, enum rule_type type)
{
    Selvedge__Node *set = tree_add_set(tree, invent_below(inventor, 5));
    for (size_t i = 0; i < set->n_members; i++) {
        Selvedge__Member *member = set->members[i];
        if (type == TYPE_TEXT) {
            member->text = field_of_bytes(invent_text(inventor));
        } else if (type == TYPE_INTEGER) {
            int64_t ends[] = {ONE_OF(inventor, numbers), ONE_OF(inventor, numbers)};
            member->first = ends[ends[0] > ends[1]];
            member->last = ends[ends[0] <= ends[1]];
        } else {
            bool is_wide = once_in(inventor, 2);
            struct bytes ends[] = {invent_address(inventor, is_wide), invent_address(inventor, is_wide)};
            bool is_reversed = bytes_compare(ends[0], ends[1]) > 0;
            member->text = field_of_bytes(ends[is_reversed]);
            member->last_address = field_of_bytes(ends[!is_reversed]);
        }
    }
}

static void grow_comparison(struct inventor *inventor, struct tree *tree, bool is_mapped, unsigned depth)
{
    Selvedge__Node__Kind kind = NODE(EQUAL) + invent_below(inventor, NODE(IN_LIST) - NODE(EQUAL) + 1);
    enum rule_type type = TYPE_TEXT;
    if (kind == NODE(BITWISE_AND))
        type = TYPE_INTEGER;
    else if (kind < NODE(CONTAINS) || kind > NODE(STRICT_WILDCARD))
        type = invent_type(inventor, TYPE_TEXT | TYPE_INTEGER);
    if (!is_mapped && (kind <= NODE(NOT_EQUAL) || kind >= NODE(IN_SET)) && once_in(inventor, 4))
        type = TYPE_ADDRESS;
    grow_operand(inventor, tree, type, is_mapped, depth);
    if (kind == NODE(IN_SET)) {
        grow_set(inventor, tree, type);
    } else if (kind == NODE(IN_LIST)) {
        tree_add(tree, kind, 1, BYTES("a list's id....."));
    } else {
        if (kind == NODE(MATCHES))
            add_text(tree, invent_regex(inventor));
        else if (kind == NODE(WILDCARD) || kind == NODE(STRICT_WILDCARD))
            add_text(tree, invent_wildcard(inventor));
        else
            grow_literal(inventor, tree, type);
        tree_add(tree, kind, 2, BYTES(""));
    }
}

static void grow_literal_argument(struct inventor *inventor, struct tree *tree, const struct function *function,
                                  size_t position)
{
    const struct parameter_type *parameter = function_parameter(function, position);
    bool replaces = function->id == FUNCTION_REGEX_REPLACE || function->id == FUNCTION_WILDCARD_REPLACE;
    if (parameter->letters)
        add_text(tree,
                 bytes_after(bytes_of_text(parameter->letters), parameter->least ? 0 : invent_below(inventor, 3)));
    else if (replaces && position == 1)
        add_text(tree, function->id == FUNCTION_REGEX_REPLACE ? invent_regex(inventor) : invent_wildcard(inventor));
    else if (replaces)
        add_text(tree, bytes_of_text(ONE_OF(inventor, replacements)));
    else if (invent_type(inventor, parameter->types) == TYPE_TEXT)
        add_text(tree, invent_text(inventor));
    else
        tree_add(tree, NODE(INTEGER), 0, BYTES(""))->number =
            parameter->least + invent_below(inventor, once_in(inventor, 2) ? 32 : 3);
}

static void grow_call(struct inventor *inventor, struct tree *tree, enum rule_type type, unsigned depth)
{
    const struct function *fitting[UINT8_MAX];
    unsigned count = 0;
    const struct function *function = NULL;
    for (size_t i = 0; (function = function_at(i)); i++) {
        bool can_be_mapped = function->parameters[0]->types & ELEMENT_TYPES && !function->parameters[0]->is_literal;
        if (function->result == type || (can_be_mapped && function->result == (type & ARRAY_TYPES) >> ARRAY_SHIFT))
            fitting[count++] = function;
    }
    REQUIRE(count);
    function = fitting[invent_below(inventor, count)];
    unsigned optional = function->most - function->fewest;
    size_t operand_count = function->fewest + invent_below(inventor, 1 + (optional < 2 ? optional : 2));
    for (size_t i = 0; i < operand_count; i++) {
        const struct parameter_type *parameter = function_parameter(function, i);
        if (parameter->is_literal)
            grow_literal_argument(inventor, tree, function, i);
        else if (i && once_in(inventor, 2))
            grow_literal(inventor, tree, invent_type(inventor, parameter->types));
        else
            grow_operand(inventor, tree, parameter->types, !i && function->result != type, depth);
    }
    tree_add(tree, NODE(FUNCTION), operand_count, bytes_of_text(function->name));
}

static void grow_logic(struct inventor *inventor, struct tree *tree, enum rule_type type, unsigned depth)
{
    Selvedge__Node__Kind kind = NODE(NOT) + invent_below(inventor, 4);
    size_t count = kind == NODE(NOT) ? 1 : 2 + invent_below(inventor, MOST_OPERANDS - 1);
    for (size_t i = 0; i < count; i++)
        grow(inventor, tree, type, depth);
    tree_add(tree, kind, count, BYTES(""));
}

static void grow(struct inventor *inventor, struct tree *tree, enum rule_type type, unsigned depth)
{
    unsigned choice = depth < DEEPEST && type != TYPE_MAP ? invent_below(inventor, 8) : 0;
    bool is_condition = type & (TYPE_BOOLEAN | TYPE_BOOLEANS);
    if (choice < (is_condition ? 1 : 5)) {
        grow_leaf(inventor, tree, type);
    } else if (choice < 4) {
        grow_comparison(inventor, tree, type == TYPE_BOOLEANS, depth + 1);
    } else if (choice < 6 && is_condition) {
        grow_logic(inventor, tree, type, depth + 1);
    } else if (choice == 6 && type == TYPE_TEXTS) {
        grow(inventor, tree, TYPE_MAP, depth + 1);
        tree_add(tree, NODE(KEY), 1, invent_text(inventor));
    } else if (choice == 6 && type & ELEMENT_TYPES && once_in(inventor, 2)) {
        grow(inventor, tree, type << ARRAY_SHIFT, depth + 1);
        tree_add(tree, NODE(INDEX), 1, BYTES(""))->number = invent_below(inventor, 3);
    } else {
        grow_call(inventor, tree, type, depth + 1);
    }
}

struct tree *invent_expression(struct inventor *inventor, enum rule_type type)
{
    struct tree *tree = tree_create(inventor->arena);
    grow(inventor, tree, type, 0);
    return tree;
}

void invent_damage(struct inventor *inventor, struct tree *tree)
{
    Selvedge__Node *node = tree->nodes[read_u16(&inventor->choices) % tree->expression.n_nodes];
    const Selvedge__Node *other = tree->nodes[read_u16(&inventor->choices) % tree->expression.n_nodes];
    switch (invent_below(inventor, 7)) {
    case 0:
        node->kind = (int8_t)read_u8(&inventor->choices) / 4;
        break;
    case 1:
        node->text = once_in(inventor, 2) ? other->text : field_of_bytes(invent_text(inventor));
        break;
    case 2:
        node->number = ONE_OF(inventor, numbers);
        break;
    case 3:
        node->n_operands -= node->n_operands > 0;
        break;
    case 4:
        if (node->n_operands)
            node->operands[invent_below(inventor, (unsigned)node->n_operands)] = read_u8(&inventor->choices);
        break;
    case 5:
        if (node->n_members)
            node->members[0]->text = other->text;
        break;
    default:
        tree->expression.n_nodes -= tree->expression.n_nodes > 1;
    }
}

struct exchange {
    struct http_request request;
    struct http_response response;
    struct http_field fields[8];
    struct bytes list;
};

static bool find_list(void *context, __attribute__((unused)) struct bytes id, struct bytes *packed)
{
    *packed = ((struct exchange *)context)->list;
    return !rule_list_check(*packed);
}

static struct bytes invent_list(struct inventor *inventor)
{
    struct bytes list = once_in(inventor, 2) ? bytes_of(hostname_list, sizeof hostname_list - 1)
                                             : bytes_of_text(ONE_OF(inventor, lists));
    list = arena_copy(inventor->arena, list);
    while (once_in(inventor, 4))
        ((uint8_t *)list.data)[invent_below(inventor, (unsigned)list.length)] = read_u8(&inventor->choices);
    return list;
}

struct rule_facts invent_facts(struct inventor *inventor)
{
    static const struct rule_sources sources = {.find_list = find_list};
    struct exchange *exchange = arena_allocate(inventor->arena, sizeof *exchange);
    REQUIRE(exchange);
    struct http_fields fields = {.items = exchange->fields, .capacity = COUNT_OF(exchange->fields)};
    http_fields_add(&fields, FIELD_CONTENT_TYPE, BYTES("Content-Type"), bytes_of_text(ONE_OF(inventor, content_types)));
    for (unsigned count = invent_below(inventor, COUNT_OF(exchange->fields)); count; count--) {
        struct bytes name = bytes_of_text(ONE_OF(inventor, header_names));
        http_fields_add(&fields, FIELD_OTHER, name, invent_text(inventor));
    }
    static const char *const target_parts[] = {"?", "?abc=", "&a=", "/a.b"};
    struct rule_facts facts = {.sources = &sources, .context = exchange, .request = &exchange->request};
    facts.target = compose(inventor, target_parts, COUNT_OF(target_parts), 8);
    facts.raw_target = compose(inventor, target_parts, COUNT_OF(target_parts), 8);
    facts.body = compose(inventor, documents, COUNT_OF(documents), 3);
    facts.has_body = facts.has_place = true;
    facts.microseconds = UINT64_C(1800000000000000);
    facts.place = once_in(inventor, 2) ? (struct geo_place){"DE", "EU", 3} : (struct geo_place){0};
    ip_address_from_bytes(invent_address(inventor, once_in(inventor, 2)), &facts.client);
    struct http_body body = {facts.body.length > 0, once_in(inventor, 2), facts.body.length};
    exchange->request = (struct http_request){.method = BYTES("POST"), .scheme = BYTES("https"), .fields = fields};
    exchange->request.body = body;
    exchange->request.host = invent_text(inventor);
    exchange->request.wants_websocket = once_in(inventor, 8);
    exchange->response = (struct http_response){.status = 200, .fields = fields, .body = body};
    exchange->list = invent_list(inventor);
    facts.response = &exchange->response;
    return facts;
}
