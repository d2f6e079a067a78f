#include "waf/collections.h"

#include "base/writer.h"
#include "waf/body/body.h"
#include "waf/escapes.h"

#include <stdlib.h>

#define ARGUMENT_NAMES (COLLECTION_BIT(ARGS_NAMES) | COLLECTION_BIT(ARGS_GET_NAMES) | COLLECTION_BIT(ARGS_POST_NAMES))
#define NAMES                                                                             \
    (ARGUMENT_NAMES | COLLECTION_BIT(ARGS_REPEATED_NAMES) | COLLECTION_BIT(FILES_NAMES) | \
     COLLECTION_BIT(REQUEST_COOKIES_NAMES) | COLLECTION_BIT(REQUEST_HEADERS_NAMES))
#define NARROW                                                                               \
    (COLLECTION_BIT(ARGS_GET) | COLLECTION_BIT(ARGS_GET_NAMES) | COLLECTION_BIT(ARGS_POST) | \
     COLLECTION_BIT(ARGS_POST_NAMES))
#define OF_THE_HEAD                                                                                               \
    (COLLECTION_BIT(ARGS_GET) | COLLECTION_BIT(ARGS_GET_NAMES) | COLLECTION_BIT(QUERY_STRING) |                   \
     COLLECTION_BIT(REMOTE_ADDR) | COLLECTION_BIT(REQBODY_PROCESSOR) | COLLECTION_BIT(REQUEST_BASENAME) |         \
     COLLECTION_BIT(REQUEST_COOKIES) | COLLECTION_BIT(REQUEST_COOKIES_NAMES) | COLLECTION_BIT(REQUEST_FILENAME) | \
     COLLECTION_BIT(REQUEST_HEADERS) | COLLECTION_BIT(REQUEST_HEADERS_NAMES) | COLLECTION_BIT(REQUEST_LINE) |     \
     COLLECTION_BIT(REQUEST_METHOD) | COLLECTION_BIT(REQUEST_PROTOCOL) | COLLECTION_BIT(REQUEST_URI) |            \
     COLLECTION_BIT(REQUEST_URI_RAW))

enum {
    LONGEST_NUMBER = 20
};

struct gathering {
    struct pairs *of;
    collection_set wanted;
    struct arena *arena;
    bool lacked_room;
};

static void *allocate(struct gathering *gathering, size_t size)
{
    void *piece = arena_allocate(gathering->arena, size);
    gathering->lacked_room |= !piece;
    return piece;
}

static struct writer make_writer(struct gathering *gathering, size_t room)
{
    uint8_t *buffer = allocate(gathering, room);
    return writer_on(buffer, buffer ? room : 0);
}

/* NULL if there is no room. */
static struct pairs *open_collection(struct gathering *gathering, unsigned collection, size_t most)
{
    struct pairs *pairs = &gathering->of[collection];
    return (pairs->items = allocate(gathering, most * sizeof *pairs->items)) ? pairs : NULL;
}

static void put_text(struct gathering *gathering, unsigned collection, struct bytes text)
{
    struct pairs *pairs = gathering->wanted >> collection & 1 ? open_collection(gathering, collection, 1) : NULL;
    if (pairs)
        pairs->items[pairs->count++] = (struct pair){.text = text};
}

static void put_number(struct gathering *gathering, unsigned collection, size_t number)
{
    if (!(gathering->wanted >> collection & 1))
        return;
    struct writer digits = make_writer(gathering, LONGEST_NUMBER);
    write_decimal(&digits, number);
    put_text(gathering, collection, writer_bytes(&digits));
}

static struct bytes without_percents(struct gathering *gathering, struct bytes text)
{
    uint8_t *decoded = text.length && memchr(text.data, '%', text.length) ? allocate(gathering, text.length) : NULL;
    return decoded ? bytes_of(decoded, decode_percents(text, decoded)) : text;
}

/* Returns the query. */
static struct bytes gather_line(struct gathering *gathering, const struct waf_request *request)
{
    struct bytes query = request->target;
    struct bytes raw_path = bytes_take_until(&query, '?');
    struct bytes path =
        without_percents(gathering, request->normalized_path.length ? request->normalized_path : raw_path);
    size_t folders = path.length;
    while (folders && path.data[folders - 1] != '/' && path.data[folders - 1] != '\\')
        folders--;
    struct writer line =
        make_writer(gathering, request->method.length + request->target.length + request->version.length + 2);
    write_bytes(&line, request->method);
    write_u8(&line, ' ');
    write_bytes(&line, request->target);
    write_u8(&line, ' ');
    write_bytes(&line, request->version);

    put_text(gathering, COLLECTION(REMOTE_ADDR), request->client_address);
    put_text(gathering, COLLECTION(REQUEST_LINE), writer_bytes(&line));
    put_text(gathering, COLLECTION(REQUEST_METHOD), request->method);
    put_text(gathering, COLLECTION(REQUEST_PROTOCOL), request->version);
    put_text(gathering, COLLECTION(REQUEST_URI_RAW), request->target);
    put_text(gathering, COLLECTION(REQUEST_URI), without_percents(gathering, request->target));
    put_text(gathering, COLLECTION(REQUEST_FILENAME), path);
    put_text(gathering, COLLECTION(REQUEST_BASENAME), bytes_after(path, folders ? folders : path.length));
    put_text(gathering, COLLECTION(QUERY_STRING), query);
    return query;
}

static size_t most_cookies_in(struct bytes header)
{
    size_t count = 0;
    for (; header.length; count++)
        bytes_take_until(&header, ';');
    return count;
}

/* Unlike ModSecurity, this keeps a cookie that has no name, since applications see it. */
static void add_cookies(struct pairs *cookies, struct bytes header)
{
    while (header.length) {
        struct bytes text = bytes_take_until(&header, ';');
        struct bytes name = bytes_take_until(&text, '=');
        while (name.length && is_space(name.data[0]))
            name = bytes_after(name, 1);
        if (name.length || text.length)
            cookies->items[cookies->count++] = (struct pair){name, text};
    }
}

/* Returns the content's type. */
static struct bytes gather_headers(struct gathering *gathering, const struct waf_request *request)
{
    struct bytes content_type = {0};
    size_t most_cookies = 0;
    struct pairs *headers = open_collection(gathering, COLLECTION(REQUEST_HEADERS), request->header_count);
    for (size_t i = 0; headers && i < request->header_count; i++) {
        const struct http_field *header = &request->headers[i];
        headers->items[headers->count++] = (struct pair){header->name, header->value};
        if (bytes_equal_ignoring_case(header->name, BYTES("cookie")))
            most_cookies += most_cookies_in(header->value);
        if (!content_type.length && bytes_equal_ignoring_case(header->name, BYTES("content-type")))
            content_type = header->value;
    }
    struct pairs *cookies = open_collection(gathering, COLLECTION(REQUEST_COOKIES), most_cookies);
    for (size_t i = 0; cookies && most_cookies && i < request->header_count; i++)
        if (bytes_equal_ignoring_case(request->headers[i].name, BYTES("cookie")))
            add_cookies(cookies, request->headers[i].value);
    gathering->of[COLLECTION(REQUEST_HEADERS_NAMES)] = gathering->of[COLLECTION(REQUEST_HEADERS)];
    gathering->of[COLLECTION(REQUEST_COOKIES_NAMES)] = gathering->of[COLLECTION(REQUEST_COOKIES)];
    return content_type;
}

static struct parsed_body parse(struct gathering *gathering, struct body_input input)
{
    struct parsed_body parsed = input.data.length ? body_parse(input, gathering->arena) : (struct parsed_body){0};
    gathering->lacked_room |= parsed.lacked_room;
    return parsed;
}

static void gather_items(struct gathering *gathering, const struct parsed_body *query, const struct parsed_body *body)
{
    static const uint8_t collection_of[] = {
        [ITEM_ARGUMENT] = COLLECTION(ARGS),
        [ITEM_FILE] = COLLECTION(FILES),
        [ITEM_PART_HEADER] = COLLECTION(MULTIPART_PART_HEADERS),
        [ITEM_XML_TEXT] = COLLECTION(XML_TEXT),
        [ITEM_XML_ATTRIBUTE] = COLLECTION(XML_ATTRIBUTES),
    };
    size_t counts[COUNT_OF(collection_of)] = {[ITEM_ARGUMENT] = query->count};
    for (size_t i = 0; i < body->count; i++)
        counts[body->items[i].kind]++;
    for (size_t kind = 0; kind < COUNT_OF(counts); kind++)
        if (!open_collection(gathering, collection_of[kind], counts[kind]))
            return;
    struct pairs *of = gathering->of;
    size_t size = 0;
    for (size_t i = 0; i < query->count + body->count; i++) {
        const struct body_item *item = i < query->count ? &query->items[i] : &body->items[i - query->count];
        struct pairs *pairs = &of[collection_of[item->kind]];
        pairs->items[pairs->count++] = (struct pair){item->name, item->value};
        size += item->kind == ITEM_ARGUMENT ? item->name.length + item->value.length : 0;
    }
    struct pairs all = of[COLLECTION(ARGS_NAMES)] = of[COLLECTION(ARGS)];
    of[COLLECTION(ARGS_GET)] = of[COLLECTION(ARGS_GET_NAMES)] = (struct pairs){all.items, query->count};
    of[COLLECTION(ARGS_POST)] = (struct pairs){all.items + query->count, all.count - query->count};
    of[COLLECTION(ARGS_POST_NAMES)] = of[COLLECTION(ARGS_POST)];
    of[COLLECTION(FILES_NAMES)] = of[COLLECTION(FILES)];
    put_number(gathering, COLLECTION(ARGS_COMBINED_SIZE), size);
    put_number(gathering, COLLECTION(FILES_COMBINED_SIZE), body->file_bytes);
    put_number(gathering, COLLECTION(REQBODY_ERROR), body->fault != NULL);
}

static int compare_names(const void *first, const void *second)
{
    struct bytes a = ((const struct pair *)first)->name;
    struct bytes b = ((const struct pair *)second)->name;
    for (size_t i = 0; i < a.length && i < b.length; i++)
        if (ascii_lower(a.data[i]) != ascii_lower(b.data[i]))
            return ascii_lower(a.data[i]) - ascii_lower(b.data[i]);
    return (a.length > b.length) - (a.length < b.length);
}

static void gather_repeated_names(struct gathering *gathering)
{
    struct pairs all = gathering->of[COLLECTION(ARGS)];
    struct pairs *repeated = open_collection(gathering, COLLECTION(ARGS_REPEATED_NAMES), all.count);
    if (!repeated || !all.items || !all.count)
        return;
    struct pair *sorted = memcpy(repeated->items, all.items, all.count * sizeof *all.items);
    qsort(sorted, all.count, sizeof *sorted, compare_names);
    for (size_t start = 0, end = 1; start < all.count; start = end++) {
        while (end < all.count && compare_names(&sorted[start], &sorted[end]) == 0)
            end++;
        if (end - start > 1)
            repeated->items[repeated->count++] = sorted[start];
    }
}

/* A cut in the middle of %XX is not the visitor's doing. */
static struct bytes without_cut_escape(struct bytes body)
{
    for (size_t back = 1; back <= 2 && back <= body.length; back++)
        if (body.data[body.length - back] == '%')
            return bytes_of(body.data, body.length - back);
    return body;
}

bool collections_gather(struct collections *collections, const struct waf_request *request, collection_set wanted,
                        struct arena *arena)
{
    static const char *const processors[] = {[BODY_OPAQUE] = "",
                                             [BODY_FORM] = "URLENCODED",
                                             [BODY_MULTIPART] = "MULTIPART",
                                             [BODY_JSON] = "JSON",
                                             [BODY_XML] = "XML"};
    *collections = (struct collections){0};
    struct gathering gathering = {.of = collections->of, .wanted = wanted, .arena = arena};
    struct body_input query = {.format = BODY_FORM, .data = gather_line(&gathering, request)};
    struct body_input body = {.content_type = gather_headers(&gathering, request), .is_cut = request->body_is_cut};
    body.format = body_format_of(body.content_type);
    if (collections_need_body(wanted))
        body.data = body.is_cut ? without_cut_escape(request->body) : request->body;

    struct parsed_body parsed_query = parse(&gathering, query);
    struct parsed_body parsed_body = parse(&gathering, body);
    gather_items(&gathering, &parsed_query, &parsed_body);
    if (wanted & COLLECTION_BIT(ARGS_REPEATED_NAMES))
        gather_repeated_names(&gathering);
    put_text(&gathering, COLLECTION(REQBODY_PROCESSOR), bytes_of_text(processors[body.format]));
    put_text(&gathering, COLLECTION(REQUEST_BODY), body.data);
    put_number(&gathering, COLLECTION(REQUEST_BODY_LENGTH), request->body.length);
    return !gathering.lacked_room;
}

struct value collections_value(const struct collections *collections, unsigned collection, size_t position)
{
    const struct pair *pair = &collections->of[collection].items[position];
    bool is_name = NAMES >> collection & 1;
    struct value value = {pair->name, is_name ? pair->name : pair->text, (uint8_t)collection, (uint8_t)collection};
    if ((COLLECTION_BIT(ARGS) | COLLECTION_BIT(ARGS_NAMES) | NARROW) >> collection & 1) {
        bool is_posted = pair >= collections->of[COLLECTION(ARGS_POST)].items;
        value.collection = is_name ? COLLECTION(ARGS_NAMES) : COLLECTION(ARGS);
        if (is_name)
            value.narrower = is_posted ? COLLECTION(ARGS_POST_NAMES) : COLLECTION(ARGS_GET_NAMES);
        else
            value.narrower = is_posted ? COLLECTION(ARGS_POST) : COLLECTION(ARGS_GET);
    }
    return value;
}

bool collections_need_body(collection_set wanted)
{
    return wanted & ~OF_THE_HEAD & (COLLECTION_BIT(MATCHED) - 1);
}

bool collection_is_narrow(unsigned collection)
{
    return NARROW >> collection & 1;
}
