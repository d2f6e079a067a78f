#include "http/message.h"

#include <assert.h>

struct known_field {
    const char *name;
    enum field_kind kind;
};

/* By the length of the name. Every row ends with an empty entry. */
static const struct known_field known_fields[][6] = {
    [2] = {{"te", FIELD_HOP_BY_HOP}},
    [4] = {{"date", FIELD_DATE}, {"host", FIELD_HOST}},
    [5] = {{"proxy", FIELD_HOP_BY_HOP}}, /* CGI would make it the origin's HTTP_PROXY. */
    [6] = {{"cf-ray", FIELD_RAY}, {"expect", FIELD_EXPECT}},
    [7] = {{"trailer", FIELD_HOP_BY_HOP}, {"upgrade", FIELD_UPGRADE}},
    [8] = {{"cdn-loop", FIELD_CDN_LOOP}},
    [9] = {{"forwarded", FIELD_FORWARDING}, {"x-real-ip", FIELD_FORWARDING}},
    [10] = {{"connection", FIELD_CONNECTION}, {"keep-alive", FIELD_HOP_BY_HOP}, {"cf-visitor", FIELD_FORWARDING}},
    [12] = {{"content-type", FIELD_CONTENT_TYPE}},
    [13] = {{"authorization", FIELD_AUTHORIZATION}, {"x-rewrite-url", FIELD_PATH_OVERRIDE}},
    [14] = {{"content-length", FIELD_CONTENT_LENGTH},
            {"cf-pseudo-ipv4", FIELD_FORWARDING},
            {"http2-settings", FIELD_HOP_BY_HOP},
            {"true-client-ip", FIELD_FORWARDING},
            {"x-original-url", FIELD_PATH_OVERRIDE}},
    [15] = {{"x-forwarded-for", FIELD_FORWARDING}},
    [16] = {{"cf-connecting-ip", FIELD_FORWARDING},
            {"proxy-connection", FIELD_HOP_BY_HOP},
            {"x-forwarded-host", FIELD_FORWARDING},
            {"x-forwarded-port", FIELD_FORWARDING}},
    [17] = {{"transfer-encoding", FIELD_TRANSFER_ENCODING}, {"x-forwarded-proto", FIELD_FORWARDING}},
    [18] = {{"proxy-authenticate", FIELD_HOP_BY_HOP}, {"cf-connecting-ipv6", FIELD_FORWARDING}},
    [19] = {{"proxy-authorization", FIELD_HOP_BY_HOP}},
};

enum likeness {
    UNLIKE,
    SAME,
    TWIN, /* CGI and its heirs cannot tell X_Forwarded_For from X-Forwarded-For, and some not X.Forwarded.For. */
};

static bool is_punctuation(uint8_t lower)
{
    return (lower < 'a' || lower > 'z') && (lower < '0' || lower > '9');
}

static enum likeness compare(struct bytes name, const char *known)
{
    enum likeness likeness = SAME;
    for (size_t i = 0; i < name.length; i++) {
        uint8_t lower = ascii_lower(name.data[i]);
        if (lower == (uint8_t)known[i])
            continue;
        if (known[i] != '-' || !is_punctuation(lower))
            return UNLIKE;
        likeness = TWIN;
    }
    return likeness;
}

static bool starts_like(struct bytes name, struct bytes known)
{
    return name.length >= known.length &&
           compare(bytes_of(name.data, known.length), (const char *)known.data) != UNLIKE;
}

/* Whole families, since an origin that was written for Cloudflare trusts members that the edge does not set. */
static bool tells_of_client_certificate(struct bytes name)
{
    return name.length > 1 && ascii_lower(name.data[1]) == 'f' &&
           (starts_like(name, BYTES("cf-cert-")) || starts_like(name, BYTES("cf-client-cert-")));
}

enum field_kind http_field_kind(struct bytes name)
{
    if (tells_of_client_certificate(name))
        return FIELD_FORWARDING;
    if (name.length >= COUNT_OF(known_fields))
        return FIELD_OTHER;
    for (const struct known_field *known = known_fields[name.length]; known->name; known++) {
        enum likeness likeness = compare(name, known->name);
        if (likeness != UNLIKE)
            return likeness == TWIN ? FIELD_HOP_BY_HOP : known->kind;
    }
    return FIELD_OTHER;
}

void http_fields_add(struct http_fields *fields, enum field_kind kind, struct bytes name, struct bytes value)
{
    assert(fields->count < fields->capacity);
    fields->items[fields->count++] = (struct http_field){name, value, kind};
    fields->kinds |= kind;
}

void http_fields_remove(struct http_fields *fields, unsigned kinds)
{
    if (!(fields->kinds & kinds))
        return;
    size_t kept = 0;
    fields->kinds = 0;
    for (size_t i = 0; i < fields->count; i++) {
        if (!(fields->items[i].kind & kinds)) {
            fields->kinds |= fields->items[i].kind;
            fields->items[kept++] = fields->items[i];
        }
    }
    fields->count = kept;
}

const struct http_field *http_fields_named(const struct http_fields *fields, struct bytes name)
{
    for (size_t i = 0; i < fields->count; i++)
        if (bytes_equal_ignoring_case(fields->items[i].name, name))
            return &fields->items[i];
    return NULL;
}

struct bytes http_fields_value_named(const struct http_fields *fields, struct bytes name)
{
    const struct http_field *field = http_fields_named(fields, name);
    return field ? field->value : BYTES("");
}

bool http_fields_next_named(const struct http_fields *fields, struct bytes name, size_t *at, struct bytes *value)
{
    while (*at < fields->count) {
        const struct http_field *field = &fields->items[(*at)++];
        if (bytes_equal_ignoring_case(field->name, name)) {
            *value = field->value;
            return true;
        }
    }
    return false;
}

void http_fields_remove_named(struct http_fields *fields, struct bytes name)
{
    size_t kept = 0;
    for (size_t i = 0; i < fields->count; i++)
        if (!bytes_equal_ignoring_case(fields->items[i].name, name))
            fields->items[kept++] = fields->items[i];
    fields->count = kept;
}

void http_fields_replace(struct http_fields *fields, struct bytes name, struct bytes value)
{
    http_fields_remove_named(fields, name);
    http_fields_add(fields, FIELD_OTHER, name, value);
}

/* Where to stop looking for a kind: at once, if it is absent. */
static size_t search_end(const struct http_fields *fields, enum field_kind kind)
{
    return fields->kinds & kind ? fields->count : 0;
}

size_t http_fields_count(const struct http_fields *fields, enum field_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < search_end(fields, kind); i++)
        count += fields->items[i].kind == kind;
    return count;
}

struct bytes http_fields_value(const struct http_fields *fields, enum field_kind kind)
{
    for (size_t i = 0; i < search_end(fields, kind); i++)
        if (fields->items[i].kind == kind)
            return fields->items[i].value;
    return BYTES("");
}

size_t http_fields_count_token(const struct http_fields *fields, enum field_kind kind, struct bytes token)
{
    size_t count = 0;
    for (size_t i = 0; i < search_end(fields, kind); i++) {
        if (fields->items[i].kind != kind)
            continue;
        for (struct bytes list = fields->items[i].value, item; http_take_token(&list, &item);)
            count += bytes_equal_ignoring_case(item, token);
    }
    return count;
}

static struct bytes before(struct bytes text, char separator)
{
    const uint8_t *found = memchr(text.data, separator, text.length);
    return found ? bytes_of(text.data, (size_t)(found - text.data)) : text;
}

bool http_take_token(struct bytes *list, struct bytes *token)
{
    if (!list->length)
        return false;
    struct bytes item = before(*list, ',');
    *list = bytes_after(*list, item.length + (item.length < list->length));
    *token = http_trim(before(item, ';'));
    return true;
}

static bool is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t';
}

struct bytes http_trim(struct bytes text)
{
    while (text.length && is_blank(text.data[0]))
        text = bytes_after(text, 1);
    while (text.length && is_blank(text.data[text.length - 1]))
        text.length--;
    return text;
}

bool http_request_is_head(const struct http_request *request)
{
    return bytes_equal(request->method, BYTES("HEAD"));
}

bool http_request_is_get_or_head(const struct http_request *request)
{
    return bytes_equal(request->method, BYTES("GET")) || http_request_is_head(request);
}

static bool only_reads(const struct http_request *request)
{
    return http_request_is_get_or_head(request) || bytes_equal(request->method, BYTES("OPTIONS"));
}

bool http_request_is_repeatable(const struct http_request *request)
{
    /* A body streams through and is not kept. */
    return !request->body.follows && (only_reads(request) || bytes_equal(request->method, BYTES("PUT")) ||
                                      bytes_equal(request->method, BYTES("DELETE")));
}

bool http_request_leaves_connection_clean(const struct http_request *request)
{
    /* Some servers leave an unexpected body unread, and then take it for the next request. */
    if (request->body.follows && only_reads(request))
        return false;
    /* These two schemes sign in the connection, not the request. */
    const struct http_fields *fields = &request->fields;
    for (size_t i = 0; i < search_end(fields, FIELD_AUTHORIZATION); i++) {
        struct bytes scheme = before(before(fields->items[i].value, ' '), '\t');
        if (fields->items[i].kind == FIELD_AUTHORIZATION &&
            (bytes_equal_ignoring_case(scheme, BYTES("NTLM")) || bytes_equal_ignoring_case(scheme, BYTES("Negotiate"))))
            return false;
    }
    return true;
}
