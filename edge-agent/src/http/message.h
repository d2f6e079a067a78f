/* Requests and responses, whichever version of HTTP carried them. All their text lives in the request's arena. */
#pragma once

#include "base/bytes.h"

enum {
    HTTP_MAX_HEAD = 32 * 1024,
    HTTP_MAX_FIELDS = 256,
    HTTP_SPARE_FIELDS = 24, /* Every list of fields has room for this many of the edge's own. */
};

/* The names that mean something to the edge. Each is a bit, so that they make sets. */
enum field_kind {
    FIELD_OTHER = 1 << 0,
    FIELD_AUTHORIZATION = 1 << 1,
    FIELD_CDN_LOOP = 1 << 2,
    FIELD_CONNECTION = 1 << 3,
    FIELD_CONTENT_LENGTH = 1 << 4,
    FIELD_CONTENT_TYPE = 1 << 5,
    FIELD_DATE = 1 << 6,
    FIELD_EXPECT = 1 << 7,
    FIELD_HOST = 1 << 8,
    FIELD_RAY = 1 << 9,
    FIELD_TRANSFER_ENCODING = 1 << 10,
    FIELD_UPGRADE = 1 << 11,
    FIELD_FORWARDING = 1 << 12,    /* What a proxy says about the visitor. */
    FIELD_HOP_BY_HOP = 1 << 13,    /* Never passed on, and of no use here. */
    FIELD_PATH_OVERRIDE = 1 << 14, /* Some frameworks route by it, in place of the target. */
};

struct http_field {
    struct bytes name;
    struct bytes value;
    enum field_kind kind;
};

struct http_fields {
    struct http_field *items;
    size_t count;
    size_t capacity;
    unsigned kinds; /* The set of those present. */
};

struct http_body {
    bool follows;
    bool has_length; /* Also where none follows, as in the answer to HEAD. */
    uint64_t length;
};

/* Host, framing and all else that concerns one hop is held in members, and is not among `fields`. */
struct http_request {
    struct bytes method;
    struct bytes scheme;  /* How the visitor reached the edge. */
    struct bytes host;    /* In lower case, without the port or a final dot. */
    struct bytes port;    /* Digits, if the visitor named one. */
    struct bytes target;  /* The path and the query, or "*". */
    struct bytes version; /* As in "HTTP/1.1" and "HTTP/2". */
    struct http_fields fields;
    struct http_body body;
    bool wants_websocket;
    bool expects_continue;
    struct bytes visitor_address; /* As text. */
    struct bytes ray;
};

struct http_response {
    unsigned status;
    struct bytes reason;
    struct http_fields fields;
    struct http_body body;
};

/* A response arrives as any number of INTERIM, one HEAD, any number of DATA, and END. BROKEN can end it anywhere. */
enum http_event {
    HTTP_EVENT_NONE,
    HTTP_EVENT_INTERIM,
    HTTP_EVENT_HEAD,
    HTTP_EVENT_DATA,
    HTTP_EVENT_END,
    HTTP_EVENT_BROKEN,
};

enum field_kind http_field_kind(struct bytes name);

/* There must be room. */
void http_fields_add(struct http_fields *fields, enum field_kind kind, struct bytes name, struct bytes value);
void http_fields_remove(struct http_fields *fields, unsigned kinds);
size_t http_fields_count(const struct http_fields *fields, enum field_kind kind);

/* These three are for names that have no kind of their own. The first gives the first so named, or NULL. */
const struct http_field *http_fields_named(const struct http_fields *fields, struct bytes name);
void http_fields_remove_named(struct http_fields *fields, struct bytes name);
void http_fields_replace(struct http_fields *fields, struct bytes name, struct bytes value);

/* The value of the first so named, or an empty one. */
struct bytes http_fields_value_named(const struct http_fields *fields, struct bytes name);

/* Goes through the values of all that are so named. `at` starts as 0. */
bool http_fields_next_named(const struct http_fields *fields, struct bytes name, size_t *at, struct bytes *value);

/* The first one's value, or nothing. */
struct bytes http_fields_value(const struct http_fields *fields, enum field_kind kind);

/* How often the comma-separated lists in these fields hold `token`, ignoring case and parameters. */
size_t http_fields_count_token(const struct http_fields *fields, enum field_kind kind, struct bytes token);

/* Takes the next item from a comma-separated list, without its parameters. Fails at the end. */
bool http_take_token(struct bytes *list, struct bytes *token);

/* Without spaces and tabs at either end. */
struct bytes http_trim(struct bytes text);

bool http_request_is_head(const struct http_request *request);
bool http_request_is_get_or_head(const struct http_request *request);

/* Whether it may be sent again when nobody knows if it arrived. */
bool http_request_is_repeatable(const struct http_request *request);

/* Whether the connection that carried it to an origin is fit for other visitors afterwards. */
bool http_request_leaves_connection_clean(const struct http_request *request);
