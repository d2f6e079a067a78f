#include "http/delivery/delivery.h"

enum http_failure delivery_find(struct exchange *exchange)
{
    struct cached *cached =
        entry_cache_find(&exchange->proxy->deliveries, exchange->view, exchange->route.tenant->zone_id, NULL);
    if (!cached)
        return FAILURE_EDGE_BUSY;
    struct delivery *delivery = CONTAINER_OF(cached, struct delivery, cached);
    if (delivery->settings)
        exchange->delivery = delivery;
    else
        cached_release(cached);
    return FAILURE_NONE;
}

void delivery_end(struct exchange *exchange)
{
    if (exchange->delivery)
        cached_release(&exchange->delivery->cached);
}
