#include "http/phases.h"

#include "http/accounting.h"
#include "http/app_files.h"
#include "http/balancing.h"
#include "http/caching/caching.h"
#include "http/delivery/delivery.h"
#include "http/health_check.h"
#include "http/https.h"
#include "http/injection.h"
#include "http/recoding.h"
#include "http/redirect_loop.h"
#include "http/screening.h"
#include "http/steering.h"

#define LOOP_MARK BYTES("selvedge")

/* One site's origin may well call another site here and pass its headers on, so one pass is not yet a loop. */
enum {
    MAX_PASSES = 4
};

static enum http_failure stop_loops(struct exchange *exchange)
{
    size_t passes = http_fields_count_token(&exchange->request.fields, FIELD_CDN_LOOP, LOOP_MARK);
    return passes < MAX_PASSES ? FAILURE_NONE : FAILURE_LOOP;
}

static enum http_failure mark_pass(struct exchange *exchange)
{
    http_fields_add(&exchange->request.fields, FIELD_CDN_LOOP, BYTES("CDN-Loop"), LOOP_MARK);
    return FAILURE_NONE;
}

static enum http_failure read_switches(struct exchange *exchange)
{
    exchange->off = switched_off(exchange->view);
    return FAILURE_NONE;
}

static enum http_failure copy_route(struct exchange *exchange, const struct store_route *found)
{
    struct route *route = &exchange->route;
    route->is_unsampled = found->is_unsampled;
    memcpy(route->organization_id, found->organization_id, STORE_ID_SIZE);
    if (!route_set_origins(route, found->origins, found->origin_count, &exchange->arena) ||
        !(route->tenant = tenant_find(&exchange->proxy->tenants, found->zone_id)))
        return FAILURE_EDGE_BUSY;
    route->tenant->requests++;
    return FAILURE_NONE;
}

/* The request keeps a copy, so no later change can disturb it. */
static enum http_failure find_site(struct exchange *exchange)
{
    struct store_route found;
    if (!store_find_route(exchange->view, exchange->request.host, &found))
        return https_explain_unknown_host(exchange);
    exchange->route.generation = store_view_generation(exchange->view);
    exchange->asked_target = exchange->request.target;
    enum http_failure failure = copy_route(exchange, &found);
    if (failure)
        return failure;
    exchange->policy = tls_policy_find(&exchange->proxy->tls.policies, exchange->view, found.zone_id);
    return exchange->policy ? FAILURE_NONE : FAILURE_EDGE_BUSY;
}

static enum http_failure keep_zone_to_its_share(struct exchange *exchange)
{
    bool is_over = exchange->route.tenant->requests > exchange->proxy->options.limits.zone_requests;
    return is_over ? FAILURE_ZONE_BUSY : FAILURE_NONE;
}

/* The origin is told the one address that rules saw, and nothing that a visitor says about itself. */
static enum http_failure identify_visitor(struct exchange *exchange)
{
    struct http_request *request = &exchange->request;
    http_fields_remove(&request->fields, FIELD_FORWARDING | FIELD_RAY);
    http_fields_add(&request->fields, FIELD_FORWARDING, BYTES("X-Forwarded-For"), request->visitor_address);
    http_fields_add(&request->fields, FIELD_FORWARDING, BYTES("X-Forwarded-Proto"), request->scheme);
    http_fields_add(&request->fields, FIELD_FORWARDING, BYTES("CF-Connecting-IP"), request->visitor_address);
    http_fields_add(&request->fields, FIELD_FORWARDING, BYTES("CF-Visitor"),
                    exchange->connection->is_secure ? BYTES("{\"scheme\":\"https\"}") : BYTES("{\"scheme\":\"http\"}"));
    http_fields_add(&request->fields, FIELD_RAY, BYTES("CF-Ray"), request->ray);
    return FAILURE_NONE;
}

static enum http_failure choose_origin_terms(struct exchange *exchange)
{
    if (!exchange->connection->is_secure)
        return FAILURE_NONE;
    bool is_chosen = origin_terms_choose(exchange->view, exchange->policy, exchange->request.host, &exchange->arena,
                                         &exchange->route.terms);
    return is_chosen ? FAILURE_NONE : FAILURE_EDGE_BUSY;
}

static void stamp_date(struct exchange *exchange)
{
    struct http_fields *fields = &exchange->response.fields;
    if (fields->kinds & FIELD_DATE)
        return;
    struct bytes date = arena_copy(&exchange->arena, proxy_date(exchange->proxy));
    if (date.data)
        http_fields_add(fields, FIELD_DATE, BYTES("Date"), date);
}

static void stamp_ray(struct exchange *exchange)
{
    http_fields_remove(&exchange->response.fields, FIELD_RAY);
    http_fields_add(&exchange->response.fields, FIELD_RAY, BYTES("CF-Ray"), exchange->request.ray);
}

static enum http_failure (*const request_phases[])(struct exchange *) = {
    read_switches,
    health_check_answer,
    find_site,
    accounting_find_privacy,
    https_answer_challenge, /* Early, so that no setting can keep a certificate from being renewed. */
    https_refuse_misdirected,
    stop_loops,
    https_redirect_to_scheme,
    https_check_client_certificate,
    keep_zone_to_its_share,
    choose_origin_terms,
    delivery_find,

    screening_find_policies,
    screening_find_client,
    screening_normalize,
    steering_find_rules,
    steering_choose_redirect,
    steering_rewrite,
    screening_read_clearance, /* From here on a phase may pause, and those after it then see a later store. */
    screening_take_sample,
    screening_judge,
    screening_answer_for_challenge,
    steering_redirect,
    app_files_answer,
    maintenance_refuse,
    steering_edit_request,

    injection_prepare_request,
    upgrading_prepare_request,
    balancing_prepare,
    caching_prepare,
    mark_pass, /* Rules must see the visitor's own fields, so the edge adds its own last. */
    identify_visitor,
    pseudo_ipv4_describe_visitor,
    https_describe_client_certificate,
};

static void (*const response_phases[])(struct exchange *) = {
    steering_edit_page, https_add_security_fields, screening_add_fields, injection_begin, upgrading_begin,
    recoding_restore,   compression_begin,         balancing_set_cookie, stamp_date,      stamp_ray,
};

enum http_failure run_request_phases(struct exchange *exchange)
{
    if (!(exchange->view = store_view_begin(exchange->proxy->store)))
        return FAILURE_EDGE_BUSY;
    enum http_failure failure = FAILURE_NONE;
    while (exchange->phase < COUNT_OF(request_phases) && !failure && exchange->source == EXCHANGE_FROM_ORIGIN) {
        failure = request_phases[exchange->phase](exchange);
        exchange->phase += exchange->source != EXCHANGE_PAUSED;
    }
    store_view_end(exchange->proxy->store);
    exchange->view = NULL;
    if (failure || exchange->source != EXCHANGE_FROM_ORIGIN)
        return failure;
    if (exchange->caching)
        caching_start(exchange);
    else
        fetch_start(&exchange->fetch);
    return FAILURE_NONE;
}

enum http_failure check_origin_response(struct exchange *exchange)
{
    caching_add_status(exchange);
    screening_count_response(exchange);
    enum http_failure failure = stop_redirect_loop(exchange);
    return failure ? failure : steering_edit_origin_response(exchange);
}

void run_response_phases(struct exchange *exchange)
{
    for (size_t i = 0; i < COUNT_OF(response_phases); i++)
        response_phases[i](exchange);
}
