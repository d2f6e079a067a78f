#include "http/health_check.h"

#include "http/pages.h"
#include "peers/standing.h"

static bool is_health_check(struct bytes target)
{
    struct bytes path = BYTES(HEALTH_PATH);
    return bytes_start_with(target, path) && (target.length == path.length || target.data[path.length] == '?');
}

enum http_failure health_check_answer(struct exchange *exchange)
{
    if (!is_health_check(exchange->request.target))
        return FAILURE_NONE;
    exchange->is_health_check = true;
    enum edge_health health = peers_own_health(exchange->view);
    enum http_failure failure = page_show_text(exchange, health_text(health));
    if (failure)
        return failure;
    http_fields_add(&exchange->response.fields, FIELD_OTHER, BYTES("Cache-Control"), BYTES("no-store"));
    if (health != HEALTH_HEALTHY) {
        exchange->response.status = 503;
        exchange->response.reason = BYTES("Service Unavailable");
    }
    return FAILURE_NONE;
}
