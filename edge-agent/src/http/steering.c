#include "http/steering.h"

#include "http/pages.h"
#include "http/screening_host.h"
#include "http/shift.h"
#include "http/steering_state.h"
#include "store/lookup.h"

#define OWN_FOLDER BYTES("/cdn-cgi/")

/* The policy that has rules of this phase for the request, or NULL. */
static const struct traffic_policy *policy_for(const struct exchange *exchange, enum traffic_phase phase)
{
    for (enum traffic_entry entry = 0; exchange->steering && entry < TRAFFIC_ENTRY_COUNT; entry++) {
        const struct traffic_policy *policy = exchange->steering->policies[entry];
        if (policy && policy->phases[phase].count)
            return policy;
    }
    return NULL;
}

static void release_policies(struct traffic_policy *const policies[static TRAFFIC_ENTRY_COUNT])
{
    for (enum traffic_entry entry = 0; entry < TRAFFIC_ENTRY_COUNT; entry++)
        if (policies[entry])
            cached_release(&policies[entry]->cached);
}

static enum http_failure find_policies(struct exchange *exchange,
                                       struct traffic_policy *policies[static TRAFFIC_ENTRY_COUNT])
{
    const struct route *route = &exchange->route;
    for (enum traffic_entry entry = 0; entry < TRAFFIC_ENTRY_COUNT; entry++) {
        const uint8_t *scope_id = entry == OF_ORGANIZATION ? route->organization_id : route->tenant->zone_id;
        struct cached *cached;
        enum http_failure failure = shift_load_rules(exchange, &exchange->proxy->traffic[entry], scope_id, &cached);
        if (failure)
            return failure;
        if (!stored_traffic_take(cached, &policies[entry]))
            return FAILURE_RULES_UNAVAILABLE;
    }
    return FAILURE_NONE;
}

/*
 * Rewrites and request headers may guard the origin, so it must mean the same by a path as they do. Other rules leave
 * it the target as it came, and an organization's bulk redirects make no zone refuse a path.
 */
static enum http_failure describe(struct exchange *exchange, struct steering *steering)
{
    struct bytes for_origin;
    enum normalization outcome = shift_describe(exchange, &steering->facts, &for_origin);
    bool guards_origin = steering->policies[OF_REQUESTS];
    if (outcome == NORMALIZATION_LACKED_ROOM)
        return FAILURE_EDGE_BUSY;
    if (outcome == NORMALIZATION_REFUSED && (guards_origin || policy_for(exchange, TRAFFIC_REDIRECTS)))
        return FAILURE_AMBIGUOUS_PATH;
    if (guards_origin)
        exchange->request.target = for_origin;
    if (!policy_for(exchange, TRAFFIC_RESPONSE_HEADERS))
        return FAILURE_NONE;
    struct rule_facts kept;
    if (!screening_keep_request(exchange, &kept))
        return FAILURE_EDGE_BUSY;
    steering->as_sent = kept.request;
    steering->edits_pages = true;
    return FAILURE_NONE;
}

/* Rewrites and request headers may be all that keeps visitors from a part of the origin. */
static enum http_failure go_without_rules(const struct exchange *exchange)
{
    bool is_guarded = store_read_section(exchange->view, exchange->route.tenant->zone_id, KIND_REQUEST_RULES).length;
    return is_guarded ? FAILURE_RULES_UNAVAILABLE : FAILURE_NONE;
}

enum http_failure steering_find_rules(struct exchange *exchange)
{
    struct tenant *tenant = exchange->route.tenant;
    if (tenant->unsteered_in == exchange->route.generation)
        return FAILURE_NONE;
    if (exchange->off & MODULE(TRAFFIC_RULES))
        return go_without_rules(exchange);
    struct traffic_policy *policies[TRAFFIC_ENTRY_COUNT] = {0};
    enum http_failure failure = find_policies(exchange, policies);
    if (!failure && !policies[OF_TRAFFIC] && !policies[OF_REQUESTS] && !policies[OF_ORGANIZATION]) {
        tenant->unsteered_in = exchange->route.generation;
        return FAILURE_NONE;
    }
    if (failure || !(exchange->steering = arena_allocate(&exchange->arena, sizeof *exchange->steering))) {
        release_policies(policies);
        return failure ? failure : FAILURE_EDGE_BUSY;
    }
    *exchange->steering = (struct steering){0};
    memcpy(exchange->steering->policies, policies, sizeof policies);
    return describe(exchange, exchange->steering);
}

typedef enum traffic_outcome (*deed)(struct exchange *exchange, const struct traffic_policy *policy,
                                     struct rule_facts *facts);

static enum http_failure run(struct exchange *exchange, enum traffic_phase phase, deed act)
{
    static const enum http_failure failures[] = {
        [TRAFFIC_EXHAUSTED] = FAILURE_RULES_EXHAUSTED,
        [TRAFFIC_TOO_LARGE] = FAILURE_RULES_HEAD_TOO_LARGE,
        [TRAFFIC_AMBIGUOUS] = FAILURE_AMBIGUOUS_PATH,
    };
    const struct traffic_policy *policy = policy_for(exchange, phase);
    if (!policy)
        return FAILURE_NONE;
    struct shift shift;
    enum http_failure failure = shift_begin(exchange, &shift);
    if (failure)
        return failure;
    enum traffic_outcome outcome = act(exchange, policy, &shift.facts);
    failure = shift_end(exchange, &shift);
    return failure ? failure : failures[outcome];
}

/* Whether rules may still send it elsewhere. */
static bool is_steerable(const struct steering *steering)
{
    return steering && !steering->redirect.status && !bytes_start_with(steering->facts.target, OWN_FOLDER);
}

static enum traffic_outcome find_redirect(struct exchange *exchange, const struct traffic_policy *policy,
                                          struct rule_facts *facts)
{
    return traffic_find_redirect(policy, facts, &exchange->arena, &exchange->steering->redirect);
}

static enum traffic_outcome find_bulk_redirect(struct exchange *exchange, const struct traffic_policy *policy,
                                               struct rule_facts *facts)
{
    return traffic_find_bulk_redirect(policy, facts, &exchange->arena, &exchange->steering->redirect);
}

enum http_failure steering_choose_redirect(struct exchange *exchange)
{
    const struct steering *steering = exchange->steering;
    if (!is_steerable(steering))
        return FAILURE_NONE;
    enum http_failure failure = run(exchange, TRAFFIC_REDIRECTS, find_redirect);
    if (!failure && !steering->redirect.status)
        failure = run(exchange, TRAFFIC_BULK_REDIRECTS, find_bulk_redirect);
    if (steering->redirect.status) {
        exchange->route.is_unsampled = true; /* A replay would put it before rules that never saw it. */
        if (exchange->screening)
            exchange->screening->judgement.heeds_only_operator = true;
    }
    return failure;
}

static enum traffic_outcome rewrite(struct exchange *exchange, const struct traffic_policy *policy,
                                    struct rule_facts *facts)
{
    struct judgement *judgement = exchange->screening ? &exchange->screening->judgement : NULL;
    bool merges_slashes = !judgement || firewall_merges_slashes(judgement->policies[SCOPE_ZONE]);
    struct normal_target target;
    enum traffic_outcome outcome = traffic_rewrite(policy, facts, merges_slashes, &exchange->arena, &target);
    if (outcome != TRAFFIC_APPLIED)
        return outcome;
    exchange->request.target = target.for_origin;
    exchange->steering->facts.target = target.for_rules;
    if (judgement)
        firewall_note_rewrite(judgement, target);
    return outcome;
}

enum http_failure steering_rewrite(struct exchange *exchange)
{
    return is_steerable(exchange->steering) ? run(exchange, TRAFFIC_REWRITES, rewrite) : FAILURE_NONE;
}

enum http_failure steering_redirect(struct exchange *exchange)
{
    const struct steering *steering = exchange->steering;
    if (!steering || !steering->redirect.status)
        return FAILURE_NONE;
    return page_redirect_to(exchange, steering->redirect.status, steering->redirect.location);
}

static enum traffic_outcome edit_request(struct exchange *exchange, const struct traffic_policy *policy,
                                         struct rule_facts *facts)
{
    return traffic_edit_request(policy, facts, &exchange->arena, &exchange->request);
}

enum http_failure steering_edit_request(struct exchange *exchange)
{
    if (!exchange->steering || !exchange->steering->policies[OF_REQUESTS])
        return FAILURE_NONE;
    exchange->came_authorized = exchange->request.fields.kinds & FIELD_AUTHORIZATION;
    /* With these, a visitor could have the origin route by another path than rules chose. */
    http_fields_remove(&exchange->request.fields, FIELD_PATH_OVERRIDE);
    return run(exchange, TRAFFIC_REQUEST_HEADERS, edit_request);
}

static enum traffic_outcome edit_response(struct exchange *exchange, const struct traffic_policy *policy,
                                          struct rule_facts *facts)
{
    facts->request = exchange->steering->as_sent;
    enum traffic_outcome outcome = traffic_edit_response(policy, facts, &exchange->arena, &exchange->response);
    exchange->steering->edits_pages = outcome == TRAFFIC_APPLIED || outcome == TRAFFIC_UNCHANGED;
    return outcome;
}

enum http_failure steering_edit_origin_response(struct exchange *exchange)
{
    return run(exchange, TRAFFIC_RESPONSE_HEADERS, edit_response);
}

/* A site's Content-Security-Policy or Cache-Control would break the challenge, and the edge's own endpoints. */
void steering_edit_page(struct exchange *exchange)
{
    const struct steering *steering = exchange->steering;
    if (!steering || !steering->edits_pages || exchange->source != EXCHANGE_FROM_PAGE)
        return;
    bool is_challenge = exchange->screening && exchange->screening->ruling == RULING_CHALLENGE;
    if (!is_challenge && !bytes_start_with(steering->facts.target, OWN_FOLDER))
        run(exchange, TRAFFIC_RESPONSE_HEADERS, edit_response);
}

void steering_end(struct exchange *exchange)
{
    if (exchange->steering)
        release_policies(exchange->steering->policies);
}
