#include "http/message.h"

#include <assert.h>

#define KNOWN(name, kind)            \
    {                                \
        name, sizeof(name) - 1, kind \
    }

static const struct {
    const char *name;
    size_t length;
    enum field_kind kind;
} known_fields[] = {
    KNOWN("authorization", FIELD_AUTHORIZATION),
    KNOWN("cdn-loop", FIELD_CDN_LOOP),
    KNOWN("cf-connecting-ip", FIELD_FORWARDING),
    KNOWN("cf-ray", FIELD_RAY),
    KNOWN("connection", FIELD_CONNECTION),
    KNOWN("content-length", FIELD_CONTENT_LENGTH),
    KNOWN("content-type", FIELD_CONTENT_TYPE),
    KNOWN("date", FIELD_DATE),
    KNOWN("expect", FIELD_EXPECT),
    KNOWN("forwarded", FIELD_FORWARDING),
    KNOWN("host", FIELD_HOST),
    KNOWN("http2-settings", FIELD_HOP_BY_HOP),
    KNOWN("keep-alive", FIELD_HOP_BY_HOP),
    KNOWN("proxy", FIELD_HOP_BY_HOP), /* CGI would make it the origin's HTTP_PROXY. */
    KNOWN("proxy-authenticate", FIELD_HOP_BY_HOP),
    KNOWN("proxy-authorization", FIELD_HOP_BY_HOP),
    KNOWN("proxy-connection", FIELD_HOP_BY_HOP),
    KNOWN("te", FIELD_HOP_BY_HOP),
    KNOWN("trailer", FIELD_HOP_BY_HOP),
    KNOWN("transfer-encoding", FIELD_TRANSFER_ENCODING),
    KNOWN("true-client-ip", FIELD_FORWARDING),
    KNOWN("upgrade", FIELD_UPGRADE),
    KNOWN("x-forwarded-for", FIELD_FORWARDING),
    KNOWN("x-forwarded-host", FIELD_FORWARDING),
    KNOWN("x-forwarded-port", FIELD_FORWARDING),
    KNOWN("x-forwarded-proto", FIELD_FORWARDING),
    KNOWN("x-real-ip", FIELD_FORWARDING),
};

static bool resembles(struct bytes name, const char *known)
{
    for (size_t i = 0; i < name.length; i++)
        if ((name.data[i] == '_' ? '-' : ascii_lower(name.data[i])) != known[i])
            return false;
    return true;
}

enum field_kind http_field_kind(struct bytes name)
{
    for (size_t i = 0; i < COUNT_OF(known_fields); i++) {
        /* CGI and its heirs cannot tell X_Forwarded_For from X-Forwarded-For, so such a twin must not get through. */
        if (name.length == known_fields[i].length && resembles(name, known_fields[i].name))
            return memchr(name.data, '_', name.length) ? FIELD_HOP_BY_HOP : known_fields[i].kind;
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

static bool only_reads(const struct http_request *request)
{
    return bytes_equal(request->method, BYTES("GET")) || http_request_is_head(request) ||
           bytes_equal(request->method, BYTES("OPTIONS"));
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
