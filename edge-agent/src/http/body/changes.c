#include "http/body/changes.h"

#include "base/writer.h"

#define ETAG BYTES("ETag")
#define WEAK BYTES("W/")

static bool any_lists(const struct http_fields *fields, struct bytes name, struct bytes wanted)
{
    for (size_t i = 0; i < fields->count; i++) {
        if (!bytes_equal_ignoring_case(fields->items[i].name, name))
            continue;
        for (struct bytes list = fields->items[i].value, token; http_take_token(&list, &token);)
            if (bytes_equal_ignoring_case(token, wanted))
                return true;
    }
    return false;
}

bool changes_are_forbidden(const struct http_fields *fields)
{
    return any_lists(fields, BYTES("cache-control"), BYTES("no-transform"));
}

bool changes_are_allowed(const struct http_response *response)
{
    bool is_whole = (response->status >= 200 && response->status <= 203) || response->status >= 400;
    return is_whole && !http_fields_named(&response->fields, BYTES("content-range")) &&
           !changes_are_forbidden(&response->fields);
}

void changes_drop_byte_claims(struct http_fields *response)
{
    const struct bytes outdated[] = {
        BYTES("Accept-Ranges"), BYTES("Content-Digest"), BYTES("Content-MD5"),
        BYTES("Digest"),        BYTES("Repr-Digest"),    BYTES("Unencoded-Digest"),
    };
    for (size_t i = 0; i < COUNT_OF(outdated); i++)
        if (http_fields_named(response, outdated[i]))
            http_fields_remove_named(response, outdated[i]);
}

/* Empty unless the ETag is strong. */
static struct bytes weakened_etag(const struct http_fields *response, struct arena *arena)
{
    const struct http_field *etag = http_fields_named(response, ETAG);
    if (!etag || bytes_start_with(etag->value, WEAK))
        return BYTES("");
    size_t length = WEAK.length + etag->value.length;
    struct writer weak = writer_on(arena_allocate(arena, length), length);
    if (weak.data) {
        write_bytes(&weak, WEAK);
        write_bytes(&weak, etag->value);
    }
    return writer_bytes(&weak);
}

void changes_describe(struct http_response *response, struct arena *arena)
{
    struct bytes etag = weakened_etag(&response->fields, arena);
    if (etag.length)
        http_fields_replace(&response->fields, ETAG, etag);
    changes_drop_byte_claims(&response->fields);
    response->body.has_length = false;
}

bool changes_describe_unmodified(struct http_response *response, const struct http_fields *request, struct arena *arena)
{
    const struct http_field *held = http_fields_named(request, BYTES("If-None-Match"));
    struct bytes etag = held ? weakened_etag(&response->fields, arena) : BYTES("");
    if (!etag.length || !memmem(held->value.data, held->value.length, etag.data, etag.length))
        return false;
    changes_describe(response, arena);
    return true;
}

void changes_vary_by(struct http_fields *response, struct bytes name)
{
    if (!any_lists(response, BYTES("vary"), name) && !any_lists(response, BYTES("vary"), BYTES("*")))
        http_fields_add(response, FIELD_OTHER, BYTES("Vary"), name);
}
