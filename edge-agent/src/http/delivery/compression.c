#include "delivery/negotiation.h"
#include "http/body/changes.h"
#include "http/delivery/delivery.h"
#include "http/recoding.h"

#define ACCEPT_ENCODING BYTES("Accept-Encoding")

static void describe(struct exchange *exchange, enum content_coding coding)
{
    changes_describe(&exchange->response, &exchange->arena);
    http_fields_replace(&exchange->response.fields, BYTES("Content-Encoding"), coding_name(coding));
}

void compression_begin(struct exchange *exchange)
{
    if (!exchange->delivery || !exchange->delivery->settings->compresses || exchange->source != EXCHANGE_FROM_ORIGIN)
        return;
    const struct http_fields *request = &exchange->request.fields;
    struct http_response *response = &exchange->response;
    if (response->status == 304) {
        changes_describe_unmodified(response, request, &exchange->arena);
        /* A 304's Vary replaces the stored one. */
        if (http_fields_named(&response->fields, BYTES("Vary")))
            changes_vary_by(&response->fields, ACCEPT_ENCODING);
    }
    if (!response_is_compressible(response))
        return;
    changes_vary_by(&response->fields, ACCEPT_ENCODING);
    enum content_coding ranked[OFFERED_CODINGS];
    size_t count = changes_are_forbidden(request) ? 0 : rank_codings(request, false, ranked);
    for (size_t i = 0; i < count; i++) {
        if (!response->body.follows ||
            (recoding_can_encode(exchange, ranked[i], false) && recoding_encode(exchange, ranked[i], false))) {
            describe(exchange, ranked[i]);
            return;
        }
    }
}
