#include "delivery/negotiation.h"
#include "http/body/changes.h"
#include "http/delivery/delivery.h"
#include "http/delivery/variants.h"
#include "http/recoding.h"

#define ACCEPT_ENCODING BYTES("Accept-Encoding")

static void describe(struct exchange *exchange, enum content_coding coding)
{
    changes_describe(&exchange->response, &exchange->arena);
    http_fields_replace(&exchange->response.fields, BYTES("Content-Encoding"), coding_name(coding));
}

static bool compress_once(struct exchange *exchange)
{
    struct digest body_id;
    enum content_coding ranked[OFFERED_CODINGS];
    if (!variant_is_possible(exchange, &body_id) || !rank_codings(exchange->delivery->accepted, true, ranked))
        return false;
    struct http_body *body = &exchange->response.body;
    uint64_t length = CACHE_UNKNOWN_LENGTH;
    if (body->follows && !variant_send(exchange, &body_id, ranked[0], &length))
        return false;
    describe(exchange, ranked[0]);
    body->has_length = length != CACHE_UNKNOWN_LENGTH;
    body->length = body->has_length ? length : 0;
    return true;
}

static void compress_in_passing(struct exchange *exchange)
{
    enum content_coding ranked[OFFERED_CODINGS];
    size_t count = rank_codings(exchange->delivery->accepted, false, ranked);
    for (size_t i = 0; i < count; i++) {
        if (!exchange->response.body.follows || recoding_encode(exchange, ranked[i], false)) {
            describe(exchange, ranked[i]);
            return;
        }
    }
}

void compression_begin(struct exchange *exchange)
{
    const struct delivery *delivery = exchange->delivery;
    struct http_response *response = &exchange->response;
    if (!delivery || delivery->settings->skips_compression || exchange->off & MODULE(COMPRESSION) ||
        exchange->source != EXCHANGE_FROM_ORIGIN)
        return;
    if (response->status == 304) {
        changes_describe_unmodified(response, &exchange->request.fields, &exchange->arena);
        /* A 304's Vary replaces the stored one. */
        if (http_fields_named(&response->fields, BYTES("Vary")))
            changes_vary_by(&response->fields, ACCEPT_ENCODING);
    } else if (response_is_compressible(response)) {
        changes_vary_by(&response->fields, ACCEPT_ENCODING);
        if (delivery->may_change_body && !compress_once(exchange))
            compress_in_passing(exchange);
    }
}
