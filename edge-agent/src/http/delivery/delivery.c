#include "http/delivery/delivery.h"

#include "http/body/changes.h"

enum http_failure delivery_find(struct exchange *exchange)
{
    struct cached *cached =
        entry_cache_find(&exchange->proxy->deliveries, exchange->view, exchange->route.tenant->zone_id, NULL);
    if (!cached)
        return FAILURE_EDGE_BUSY;
    struct stored_delivery *stored = CONTAINER_OF(cached, struct stored_delivery, cached);
    if (!(exchange->delivery = arena_allocate(&exchange->arena, sizeof *exchange->delivery))) {
        cached_release(cached);
        return FAILURE_EDGE_BUSY;
    }
    *exchange->delivery = (struct delivery){
        .stored = stored,
        .settings = stored->settings,
        .accepted = coding_weights_of(&exchange->request.fields),
        .may_change_body = !changes_are_forbidden(&exchange->request.fields),
    };
    if (!stored->settings->offers_brotli)
        exchange->delivery->accepted.of[CODING_BROTLI] = 0;
    return FAILURE_NONE;
}

void delivery_end(struct exchange *exchange)
{
    if (exchange->delivery)
        cached_release(&exchange->delivery->stored->cached);
}
