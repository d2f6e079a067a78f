#include "firewall/trial_visit.h"

#include "firewall/judge.h"
#include "http/authority.h"
#include "http/h1/head.h"
#include "store/format.h"

enum {
    HTTP_PORT = 80,
    HTTPS_PORT = 443,
};

/* protobuf-c gives an empty field no address. */
static struct bytes text_of_field(ProtobufCBinaryData field)
{
    return field.len ? bytes_of_field(field) : BYTES("");
}

/* A sample has the length of its body, and not the body. */
static struct http_body read_framing(const Selvedge__Visit *visit, const struct http_fields *fields)
{
    if (fields->kinds & FIELD_TRANSFER_ENCODING)
        return (struct http_body){.follows = true};
    struct http_body body = {.has_length = visit->body.len > 0, .length = visit->body.len};
    if (!body.has_length)
        body.has_length = bytes_to_number(http_fields_value(fields, FIELD_CONTENT_LENGTH), INT64_MAX, &body.length);
    body.follows = body.has_length && body.length;
    return body;
}

static bool read_fields(const Selvedge__Visit *visit, struct arena *arena, struct http_request *request)
{
    struct http_fields *fields = &request->fields;
    fields->capacity = visit->n_headers + HTTP_SPARE_FIELDS;
    if (visit->n_headers > HTTP_MAX_FIELDS ||
        !(fields->items = arena_allocate(arena, fields->capacity * sizeof *fields->items)))
        return false;
    for (size_t i = 0; i < visit->n_headers; i++) {
        struct bytes name = text_of_field(visit->headers[i]->name);
        http_fields_add(fields, http_field_kind(name), name, http_trim(text_of_field(visit->headers[i]->value)));
    }
    request->body = read_framing(visit, fields);
    return h1_remove_hop_fields(fields);
}

/* The proxy percent-encodes what is outside ASCII before anything sees it. */
static struct bytes read_target(struct bytes given, struct arena *arena)
{
    struct writer target = writer_on(arena_allocate(arena, 3 * given.length + 1), 3 * given.length);
    for (size_t i = 0; target.data && i < given.length; i++) {
        if (given.data[i] < 0x80)
            write_u8(&target, given.data[i]);
        else
            write_percent_escape(&target, given.data[i]);
    }
    return writer_bytes(&target);
}

static void copy_code(char code[static 2], const char *text)
{
    if (strlen(text) == 2)
        memcpy(code, text, 2);
}

bool trial_read_visit(const Selvedge__Visit *visit, struct arena *arena, struct http_request *request,
                      struct rule_facts *facts)
{
    *request = (struct http_request){
        .method = visit->method.len ? bytes_of_field(visit->method) : BYTES("GET"),
        .scheme = visit->is_secure ? BYTES("https") : BYTES("http"),
        .target = read_target(bytes_of_field(visit->target), arena),
        .version = visit->version[0] ? bytes_of_text(visit->version) : BYTES("HTTP/1.1"),
        .ray = text_of_field(visit->ray),
    };
    if (!request->target.length || request->target.length > HTTP_MAX_HEAD ||
        http_read_authority(text_of_field(visit->host), arena, request) || !read_fields(visit, arena, request))
        return false;

    struct bytes body = text_of_field(visit->body);
    body.length = body.length < FIREWALL_BODY_PREFIX ? body.length : FIREWALL_BODY_PREFIX;
    *facts = (struct rule_facts){
        .request = request,
        .raw_target = request->target,
        .version = request->version,
        .client = {.length = 4},
        .server_port = visit->is_secure ? HTTPS_PORT : HTTP_PORT,
        .microseconds = visit->microseconds,
        .has_place = true,
        .place.as_number = visit->as_number,
        .has_body = true,
        .is_body_truncated = visit->lacks_body || body.length < visit->body.len || body.length < request->body.length,
        .body = body,
    };
    ip_address_from_bytes(bytes_of_field(visit->client_address), &facts->client);
    facts->client = ip_address_unmapped(facts->client);
    copy_code(facts->place.country, visit->country);
    copy_code(facts->place.continent, visit->continent);
    return true;
}
