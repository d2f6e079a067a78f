#include "http/delivery/delivery.h"

#include <ctype.h>

enum {
    MIN_ACME_TOKEN = 22 /* 128 bits in base64url: RFC 8555, 8.3 */
};

/* An origin must be able to renew its own certificate while the site is closed. */
static bool asks_for_acme_token(const struct http_request *request)
{
    struct bytes folder = BYTES("/.well-known/acme-challenge/");
    if (!http_request_is_get_or_head(request) || !bytes_start_with(request->target, folder))
        return false;
    struct bytes token = bytes_after(request->target, folder.length);
    for (size_t i = 0; i < token.length; i++)
        if (!isalnum(token.data[i]) && token.data[i] != '-' && token.data[i] != '_')
            return false;
    return token.length >= MIN_ACME_TOKEN;
}

enum http_failure maintenance_refuse(struct exchange *exchange)
{
    const Selvedge__Maintenance *maintenance = exchange->delivery ? exchange->delivery->settings->maintenance : NULL;
    bool is_open =
        !maintenance || maintenance_allows(maintenance, &exchange->client) || asks_for_acme_token(&exchange->request);
    return is_open ? FAILURE_NONE : FAILURE_MAINTENANCE;
}

void maintenance_add_fields(struct exchange *exchange)
{
    uint32_t retry_after = exchange->delivery->settings->maintenance->retry_after;
    struct writer seconds = writer_on(arena_allocate(&exchange->arena, sizeof "4294967295"), sizeof "4294967295");
    if (retry_after && seconds.data) {
        write_decimal(&seconds, retry_after);
        http_fields_add(&exchange->response.fields, FIELD_OTHER, BYTES("Retry-After"), writer_bytes(&seconds));
    }
}
