#include "http/caching/invalidation.h"

#include "cache/http/heads.h"
#include "http/caching/search.h"

bool request_is_unsafe(const struct http_request *request)
{
    const struct bytes safe[] = {BYTES("GET"),      BYTES("HEAD"),   BYTES("OPTIONS"), BYTES("QUERY"),
                                 BYTES("PROPFIND"), BYTES("REPORT"), BYTES("SEARCH")};
    for (size_t i = 0; i < COUNT_OF(safe); i++)
        if (bytes_equal(request->method, safe[i]))
            return false;
    return true;
}

static void invalidate(struct exchange *exchange, struct bytes target, struct bytes extra)
{
    struct cache_key key;
    if (target.length && search_key(exchange, target, extra, &key))
        cache_remove(exchange->proxy->cache, &key);
}

void invalidate_changed(struct exchange *exchange, const struct cache_settings *settings)
{
    const struct http_request *request = &exchange->request;
    if (exchange->response.status >= 400)
        return;
    invalidate(exchange, settings->key_target, settings->key_extra);
    const struct bytes names[] = {BYTES("Location"), BYTES("Content-Location")};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct http_field *field = http_fields_named(&exchange->response.fields, names[i]);
        if (field)
            invalidate(exchange, heads_resolve_reference(request, field->value, &exchange->arena), BYTES(""));
    }
}
