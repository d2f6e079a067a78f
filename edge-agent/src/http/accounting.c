#include "http/accounting.h"

#include "http/caching/caching.h"
#include "http/screening.h"
#include "vitals/figures.h"

enum http_failure accounting_find_privacy(struct exchange *exchange)
{
    const struct route *route = &exchange->route;
    exchange->privacy =
        privacy_find(&exchange->proxy->privacies, exchange->view, route->generation, route->tenant->zone_id);
    return FAILURE_NONE;
}

static void add_to_figures(const struct exchange *exchange, const struct request_outcome *outcome)
{
    struct server_figures *figures = server_figures;
    unsigned class = outcome->status / 100 - 1;
    figure_add(&figures->requests[class < STATUS_CLASSES ? class : STATUS_CLASSES - 1], 1);
    if (exchange->failure) {
        figure_add(&figures->own_errors, http_failure_is_own(exchange->failure));
        figure_add(&figures->origin_errors, http_failure_is_origins(exchange->failure));
    }
    figure_add(&figures->threats, outcome->is_threat);
    figure_add(&figures->cached, outcome->is_cached);
    figure_add(&figures->bytes, outcome->bytes);
    figures_count_duration(loop_microseconds(exchange->proxy->loop) - outcome->began_at);
}

/* The benchmark finds it by its name. */
__attribute__((noinline)) void accounting_end(const struct exchange *exchange)
{
    const struct tenant *tenant = exchange->route.tenant;
    if (exchange->is_health_check || (!tenant && !exchange->has_responded))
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
    add_to_figures(exchange, &outcome);
    if (!(exchange->off & MODULE(ANALYTICS)))
        meter_count(exchange->proxy->meter, &outcome);
}
