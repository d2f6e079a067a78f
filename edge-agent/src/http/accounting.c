#include "http/accounting.h"

#include "http/caching/caching.h"
#include "http/screening.h"

enum http_failure accounting_find_privacy(struct exchange *exchange)
{
    const struct route *route = &exchange->route;
    exchange->privacy =
        privacy_find(&exchange->proxy->privacies, exchange->view, route->generation, route->tenant->zone_id);
    return FAILURE_NONE;
}

/* The benchmark finds it by its name. */
__attribute__((noinline)) void accounting_end(const struct exchange *exchange)
{
    const struct tenant *tenant = exchange->route.tenant;
    if (!tenant && !exchange->has_responded)
        return;
    struct request_outcome outcome = {
        .zone_id = tenant ? tenant->zone_id : NULL,
        .organization_id = exchange->route.organization_id,
        .request = &exchange->request,
        .response = exchange->has_responded ? &exchange->response : NULL,
        .target = tenant ? &exchange->asked_target : &exchange->request.target,
        .client = &exchange->client,
        .began_at = exchange->began_at,
        .origin_microseconds = exchange->fetch.microseconds_to_head,
        .bytes = exchange->bytes_sent,
        .status = exchange->has_responded ? exchange->response.status : STATUS_VISITOR_LEFT,
        .privacy = exchange->privacy,
        .is_cached = exchange->has_responded && exchange->source != EXCHANGE_FROM_PAGE && caching_served_copy(exchange),
        .is_threat = screening_met_threat(exchange),
    };
    meter_count(exchange->proxy->meter, &outcome);
}
