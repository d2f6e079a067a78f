#include "cache/http/heads.h"

#include "apps/validators.h"
#include "cache/http/conditions.h"
#include "cache/http/selector.h"

static bool make_room(struct http_fields *fields, size_t count, struct arena *arena)
{
    *fields = (struct http_fields){.capacity = count + HTTP_SPARE_FIELDS};
    return (fields->items = arena_allocate(arena, fields->capacity * sizeof *fields->items)) != NULL;
}

static bool keep(struct bytes *text, struct arena *arena)
{
    *text = text->length ? arena_copy(arena, *text) : BYTES("");
    return text->data;
}

static bool copy_fields(struct http_fields *to, const struct http_fields *from, struct arena *arena)
{
    if (!make_room(to, from->count, arena))
        return false;
    for (size_t i = 0; i < from->count; i++) {
        struct http_field field = from->items[i];
        if (!keep(&field.name, arena) || !keep(&field.value, arena))
            return false;
        http_fields_add(to, field.kind, field.name, field.value);
    }
    return true;
}

bool heads_copy_response(struct http_response *to, const struct http_response *from, struct arena *arena)
{
    *to = *from;
    return keep(&to->reason, arena) && copy_fields(&to->fields, &from->fields, arena);
}

bool heads_make_shared_request(struct http_request *to, const struct http_request *from, struct arena *arena)
{
    *to = *from;
    to->method = BYTES("GET");
    to->body = (struct http_body){0};
    struct bytes *texts[] = {&to->scheme,  &to->host, &to->port,           &to->target,
                             &to->version, &to->ray,  &to->visitor_address};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (!keep(texts[i], arena))
            return false;
    if (!copy_fields(&to->fields, &from->fields, arena))
        return false;
    conditions_remove(&to->fields);
    http_fields_replace(&to->fields, BYTES("Accept-Encoding"), selector_accepted_codings(&from->fields));
    return true;
}

bool heads_add_validators(struct http_fields *request, const struct http_fields *stored)
{
    const struct http_field *etag = http_fields_named(stored, BYTES("ETag"));
    const struct http_field *modified = http_fields_named(stored, BYTES("Last-Modified"));
    if (etag)
        http_fields_add(request, FIELD_OTHER, BYTES("If-None-Match"), etag->value);
    if (modified)
        http_fields_add(request, FIELD_OTHER, BYTES("If-Modified-Since"), modified->value);
    return etag || modified;
}

bool heads_name_other_bytes(const struct http_fields *not_modified, const struct http_fields *stored)
{
    const struct http_field *named = http_fields_named(not_modified, BYTES("ETag"));
    const struct http_field *held = http_fields_named(stored, BYTES("ETag"));
    return named && held && !bytes_equal(named->value, held->value) &&
           !validators_list_holds(named->value, held->value);
}

/* The stored bytes are what they were, whatever a 304 says of them. */
static bool describes_stored_bytes(struct bytes name)
{
    const struct bytes names[] = {BYTES("Content-Encoding"), BYTES("Content-Range"),
                                  BYTES("Content-MD5"),      BYTES("ETag"),
                                  BYTES("Content-Digest"),   BYTES("Repr-Digest")};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (bytes_equal_ignoring_case(name, names[i]))
            return true;
    return false;
}

bool heads_merge(struct http_response *not_modified, const struct record *stored, struct arena *arena)
{
    const struct http_fields *old = &stored->response.fields, *news = &not_modified->fields;
    struct http_fields merged;
    if (!make_room(&merged, old->count + news->count + 1, arena))
        return false;
    for (size_t i = 0; i < old->count; i++) {
        const struct http_field *field = &old->items[i];
        if (describes_stored_bytes(field->name) || !http_fields_named(news, field->name))
            http_fields_add(&merged, field->kind, field->name, field->value);
    }
    http_fields_remove_named(&merged, BYTES("Age"));
    for (size_t i = 0; i < news->count; i++)
        if (!describes_stored_bytes(news->items[i].name))
            http_fields_add(&merged, news->items[i].kind, news->items[i].name, news->items[i].value);
    if (stored->tags.length && !http_fields_named(news, BYTES("Cache-Tag")))
        http_fields_add(&merged, FIELD_OTHER, BYTES("Cache-Tag"), stored->tags);
    *not_modified = stored->response;
    not_modified->fields = merged;
    return true;
}

static bool take_own_authority(const struct http_request *request, struct bytes *rest)
{
    if (!bytes_take_prefix_ignoring_case(rest, request->host))
        return false;
    struct bytes port = *rest;
    if (bytes_take_prefix_ignoring_case(&port, BYTES(":")) && bytes_take_prefix_ignoring_case(&port, request->port))
        *rest = port;
    return !rest->length || rest->data[0] == '/' || rest->data[0] == '?';
}

struct bytes heads_resolve_reference(const struct http_request *request, struct bytes reference, struct arena *arena)
{
    struct bytes rest = bytes_take_until(&reference, '#');
    struct bytes target = request->target;
    struct bytes base = bytes_take_until(&target, '?');
    bool has_scheme = bytes_take_prefix_ignoring_case(&rest, BYTES("https:")) ||
                      bytes_take_prefix_ignoring_case(&rest, BYTES("http:"));
    if (bytes_take_prefix_ignoring_case(&rest, BYTES("//"))) {
        if (!take_own_authority(request, &rest))
            return BYTES("");
        base = BYTES("/");
    } else if (has_scheme) {
        return BYTES("");
    }
    if (bytes_start_with(rest, BYTES("/")))
        return rest;
    while (rest.length && rest.data[0] != '?' && base.length && base.data[base.length - 1] != '/')
        base.length--;
    struct writer joined = writer_on(arena_allocate(arena, base.length + rest.length), base.length + rest.length);
    if (!joined.data)
        return BYTES("");
    write_bytes(&joined, base);
    write_bytes(&joined, rest);
    return writer_bytes(&joined);
}
