#include "http/screening.h"

#include "base/clock.h"
#include "firewall/normalize.h"
#include "http/caching/caching.h"
#include "http/client.h"
#include "http/pages.h"
#include "http/screening_host.h"
#include "store/candidate.h"
#include "store/format.h"

static void release_policies(struct firewall_policy *const policies[static SCOPE_COUNT])
{
    for (enum firewall_scope scope = 0; scope < SCOPE_COUNT; scope++)
        if (policies[scope])
            cached_release(&policies[scope]->cached);
}

/* Compiling a tenant's rules holds up every other request, so it comes out of the organization's share. */
static enum http_failure find_policy(struct exchange *exchange, enum firewall_scope scope, const uint8_t *scope_id,
                                     struct firewall_policy **policy)
{
    struct proxy *proxy = exchange->proxy;
    const uint8_t *payer = exchange->route.organization_id;
    bool is_charged =
        scope != SCOPE_PLATFORM && stored_policy_needs_loading(&proxy->firewalls, exchange->view, scope_id);
    if (is_charged && !work_share_allows_load(&proxy->work_shares, payer, turn_time(exchange)))
        return FAILURE_FIREWALL_LOADING;
    uint64_t began = is_charged ? clock_cpu_microseconds() : 0;
    bool is_found = stored_policy_find(&proxy->firewalls, exchange->view, scope_id, policy);
    if (is_charged)
        work_shares_charge_load(&proxy->work_shares, payer, clock_cpu_microseconds() - began, turn_time(exchange));
    return is_found ? FAILURE_NONE : FAILURE_FIREWALL_UNAVAILABLE;
}

static const uint8_t *operators_scope(const struct exchange *exchange)
{
    return exchange->off & MODULE(OPERATOR_RULES) ? NULL
                                                  : store_scope_in_force(exchange->view, KIND_FIREWALL, BYTES(""));
}

static enum http_failure find_policies(struct exchange *exchange, struct firewall_policy *policies[static SCOPE_COUNT])
{
    const uint8_t *ids[] = {operators_scope(exchange), exchange->route.organization_id,
                            exchange->route.tenant->zone_id};
    for (enum firewall_scope scope = 0; scope < SCOPE_COUNT; scope++) {
        /* The platform's own zone has no other scope. */
        bool is_repeated = scope != SCOPE_PLATFORM && memcmp(ids[scope], platform_scope_id, STORE_ID_SIZE) == 0;
        enum http_failure failure =
            is_repeated || !ids[scope] ? FAILURE_NONE : find_policy(exchange, scope, ids[scope], &policies[scope]);
        if (failure != FAILURE_NONE)
            return failure;
    }
    return FAILURE_NONE;
}

static unsigned sources_of(module_set modules)
{
    return (modules & MODULE(CUSTOM_RULES) ? 1U << SELVEDGE__VERDICT__SOURCE__CUSTOM_RULE : 0) |
           (modules & MODULE(RATE_LIMITS) ? 1U << SELVEDGE__VERDICT__SOURCE__RATE_LIMIT : 0) |
           (modules & MODULE(MANAGED_RULES) ? 1U << SELVEDGE__VERDICT__SOURCE__MANAGED_RULE : 0);
}

enum http_failure screening_find_policies(struct exchange *exchange)
{
    struct tenant *tenant = exchange->route.tenant;
    work_shares_note_request(&exchange->proxy->work_shares, exchange->route.organization_id, turn_time(exchange));
    if (tenant->unscreened_in == exchange->route.generation)
        return FAILURE_NONE;
    /* A rule of the operator's must not bar the way to where it is taken back. */
    if (route_is_of_own_host(&exchange->route))
        return FAILURE_NONE;
    struct firewall_policy *policies[SCOPE_COUNT] = {0};
    enum http_failure failure = find_policies(exchange, policies);
    bool are_loaded = failure == FAILURE_NONE;
    if (are_loaded && !policies[SCOPE_PLATFORM] && !policies[SCOPE_ORGANIZATION] && !policies[SCOPE_ZONE]) {
        tenant->unscreened_in = exchange->route.generation;
        return FAILURE_NONE;
    }
    struct screening *screening = are_loaded ? arena_allocate(&exchange->arena, sizeof *screening) : NULL;
    if (!screening) {
        release_policies(policies);
        return are_loaded ? FAILURE_FIREWALL_UNAVAILABLE : failure;
    }
    *screening = (struct screening){
        .exchange = exchange,
        .judgement.host = &screening_host,
        .judgement.counters = exchange->proxy->counters,
        .judgement.zone_id = tenant->zone_id,
        .judgement.arena = &exchange->arena,
        .judgement.sources_off = sources_of(exchange->off),
    };
    memcpy(screening->judgement.policies, policies, sizeof policies);
    exchange->screening = screening;
    return FAILURE_NONE;
}

static const struct firewall_policy *zone_policy(const struct exchange *exchange)
{
    return exchange->screening ? exchange->screening->judgement.policies[SCOPE_ZONE] : NULL;
}

/* Who the client would be, if the zone trusted no proxy of its own. */
static void note_relay(struct exchange *exchange)
{
    struct proxy_trust trust = {exchange->proxy->trusted_proxies, firewall_settings(NULL)};
    struct ip_address relay = http_find_client(exchange->connection->peer, &exchange->request.fields, trust);
    const struct ip_address *client = &exchange->client;
    if (!bytes_equal(bytes_of(relay.bytes, relay.length), bytes_of(client->bytes, client->length)))
        exchange->screening->judgement.relay = relay;
}

enum http_failure screening_find_client(struct exchange *exchange)
{
    struct proxy_trust trust = {exchange->proxy->trusted_proxies, firewall_settings(zone_policy(exchange))};
    if (!trust.of_edge.count && !trust.of_zone->n_trusted_proxies)
        return FAILURE_NONE;
    exchange->client = http_find_client(exchange->client, &exchange->request.fields, trust);
    if (trust.of_zone->n_trusted_proxies)
        note_relay(exchange);
    char *text = arena_allocate(&exchange->arena, INET6_ADDRSTRLEN);
    if (!text)
        return FAILURE_EDGE_BUSY;
    exchange->request.visitor_address = bytes_of_text(ip_address_format(&exchange->client, text));
    return FAILURE_NONE;
}

/* Origins heed the first, the last or both, so rules could not parse the body as the origin will. */
static bool has_ambiguous_body(const struct http_request *request)
{
    size_t types = 0;
    for (size_t i = 0; request->body.follows && i < request->fields.count; i++)
        types += request->fields.items[i].kind == FIELD_CONTENT_TYPE;
    return types > 1;
}

enum http_failure screening_normalize(struct exchange *exchange)
{
    if (!exchange->screening)
        return FAILURE_NONE;
    if (has_ambiguous_body(&exchange->request))
        return FAILURE_AMBIGUOUS_BODY;
    struct normal_target normal;
    enum normalization outcome = normalize_target(
        exchange->request.target, firewall_merges_slashes(zone_policy(exchange)), &exchange->arena, &normal);
    if (outcome != NORMALIZED)
        return outcome == NORMALIZATION_REFUSED ? FAILURE_AMBIGUOUS_PATH : FAILURE_EDGE_BUSY;
    struct rule_facts *facts = &exchange->screening->judgement.facts;
    screening_describe(exchange, facts);
    facts->target = normal.for_rules;
    exchange->request.target = normal.for_origin;
    return FAILURE_NONE;
}

enum http_failure screening_read_clearance(struct exchange *exchange)
{
    if (!exchange->screening)
        return FAILURE_NONE;
    struct challenge_visit *challenge = &exchange->screening->challenge;
    const Selvedge__FirewallSettings *settings = firewall_settings(zone_policy(exchange));
    challenge->request = &exchange->request;
    challenge->arena = &exchange->arena;
    challenge->wake = exchange->fetch.wake;
    challenge->zone_id = exchange->route.tenant->zone_id;
    challenge->client = exchange->client;
    challenge->is_secure = exchange->connection->is_secure;
    challenge->clearance_seconds = settings->clearance_seconds;
    challenge->accepts_privacy_pass = settings->accepts_privacy_pass;
    if (!challenge_prepare(challenge, exchange->view))
        exchange->source = EXCHANGE_PAUSED;
    exchange->screening->judgement.heeds_only_blocks = challenge_owns(challenge);
    return FAILURE_NONE;
}

enum http_failure screening_take_sample(struct exchange *exchange)
{
    struct proxy *proxy = exchange->proxy;
    struct screening *screening = exchange->screening;
    if (exchange->route.is_unsampled || exchange->off & MODULE(SECURITY_EVENTS) ||
        (screening && screening->judgement.heeds_only_blocks) ||
        !recorder_wants_sample(proxy->recorder, exchange->route.tenant->zone_id))
        return FAILURE_NONE;
    struct geo_place place = geo_find(proxy->geo, &exchange->client);
    struct visit visit = screening_visit(exchange, &place);
    struct http_request as_it_came = exchange->request;
    visit.request = &as_it_came;
    if (screening) {
        as_it_came.target = firewall_inspected_target(&screening->judgement);
        /* Asking about a token would spend it. */
        visit.has_clearance = !screening->challenge.token.length && challenge_is_passed(&screening->challenge);
    }
    record_sample(proxy->recorder, &visit);
    return FAILURE_NONE;
}

static enum http_failure pause_for_body(struct exchange *exchange, size_t wanted)
{
    prefix_begin(&exchange->prefix, wanted);
    exchange->source = EXCHANGE_PAUSED;
    return FAILURE_NONE;
}

static enum http_failure keep_facts(struct exchange *exchange, struct rule_facts *facts)
{
    if (!screening_keep_request(exchange, facts))
        return FAILURE_EDGE_BUSY;
    exchange->prefix.is_kept = true;
    return FAILURE_NONE;
}

static enum http_failure let_pass(struct exchange *exchange, struct judgement *judgement)
{
    enum http_failure failure =
        firewall_awaits_response(judgement) ? keep_facts(exchange, &judgement->facts) : FAILURE_NONE;
    http_fields_remove(&exchange->request.fields, FIELD_PATH_OVERRIDE);
    return failure;
}

static enum http_failure block(struct exchange *exchange, const struct judgement *judgement)
{
    const Selvedge__BlockResponse *response = judgement->response;
    if (!response)
        return judgement->retry_after ? FAILURE_RATE_LIMITED : FAILURE_BLOCKED;
    return page_show_refusal(exchange, response->status, bytes_of_text(response->content_type),
                             bytes_of_field(response->content));
}

/* Gives the time, for screening_charge. */
static uint64_t begin_work(struct exchange *exchange, struct judgement *judgement)
{
    judgement->now = loop_now(exchange->proxy->loop);
    judgement->is_rationed |=
        work_share_is_used_up(&exchange->proxy->work_shares, exchange->route.organization_id, turn_time(exchange));
    return clock_microseconds();
}

enum http_failure screening_judge(struct exchange *exchange)
{
    struct screening *screening = exchange->screening;
    if (!screening)
        return FAILURE_NONE;
    struct judgement *judgement = &screening->judgement;
    if (screening->ruling == RULING_WANTS_BODY) {
        struct bytes body = prefix_bytes(&exchange->prefix);
        judgement->facts.has_body = true;
        judgement->facts.is_body_truncated = body.length > FIREWALL_BODY_PREFIX;
        judgement->facts.body = bytes_of(body.data, body.length - judgement->facts.is_body_truncated);
    }
    uint64_t began = begin_work(exchange, judgement);
    screening->ruling = firewall_judge(judgement);
    screening_charge(exchange, firewall_work_spent(judgement), began);
    switch (screening->ruling) {
    case RULING_WANTS_BODY:
        return pause_for_body(exchange, FIREWALL_BODY_PREFIX);
    case RULING_BLOCK:
        return block(exchange, judgement);
    case RULING_CHALLENGE:
        return FAILURE_NONE;
    case RULING_PASS:
        return let_pass(exchange, judgement);
    case RULING_OVER_RATION:
        return FAILURE_FIREWALL_BUSY;
    default:
        return FAILURE_FIREWALL_UNAVAILABLE;
    }
}

enum http_failure screening_answer_for_challenge(struct exchange *exchange)
{
    struct screening *screening = exchange->screening;
    if (!screening || (screening->ruling != RULING_CHALLENGE && !screening->judgement.heeds_only_blocks))
        return FAILURE_NONE;
    if (exchange->off & MODULE(CHALLENGES))
        return FAILURE_BLOCKED;
    enum challenge_progress progress;
    if (screening->ruling == RULING_CHALLENGE)
        progress = challenge_ask(&screening->challenge, &exchange->response, &exchange->page);
    else if (exchange->request.body.follows && !exchange->prefix.wanted)
        return pause_for_body(exchange, CHALLENGE_MAX_BODY);
    else
        progress = challenge_serve(&screening->challenge, prefix_bytes(&exchange->prefix), &exchange->response,
                                   &exchange->page);
    if (progress == CHALLENGE_FAILED)
        return FAILURE_FIREWALL_UNAVAILABLE;
    exchange->source = progress == CHALLENGE_WAITING ? EXCHANGE_PAUSED : EXCHANGE_FROM_PAGE;
    return FAILURE_NONE;
}

void screening_count_response(struct exchange *exchange)
{
    struct judgement *judgement = exchange->screening ? &exchange->screening->judgement : NULL;
    if (!judgement || !firewall_awaits_response(judgement))
        return;
    exchange->view = store_view_begin(exchange->proxy->store);
    uint64_t began = begin_work(exchange, judgement);
    judgement->is_cache_hit = caching_spared_origin(exchange);
    firewall_see_response(judgement, &exchange->response);
    screening_charge(exchange, firewall_work_spent(judgement), began);
    if (exchange->view)
        store_view_end(exchange->proxy->store);
    exchange->view = NULL;
    exchange->prefix.is_kept = false;
    if (!exchange->prefix.is_unsent)
        prefix_release(exchange);
}

void screening_add_fields(struct exchange *exchange)
{
    const struct screening *screening = exchange->screening;
    if (!screening)
        return;
    struct http_fields *fields = &exchange->response.fields;
    challenge_add_clearance(&screening->challenge, fields);
    if (!screening->judgement.retry_after)
        return;
    struct writer seconds = writer_on(arena_allocate(&exchange->arena, sizeof "4294967295"), sizeof "4294967295");
    if (seconds.data) {
        write_decimal(&seconds, screening->judgement.retry_after);
        http_fields_add(fields, FIELD_OTHER, BYTES("Retry-After"), writer_bytes(&seconds));
    }
}

bool screening_met_threat(const struct exchange *exchange)
{
    const struct screening *screening = exchange->screening;
    return screening && (screening->ruling == RULING_BLOCK || screening->ruling == RULING_CHALLENGE);
}

void screening_end(struct exchange *exchange)
{
    if (!exchange->screening)
        return;
    challenge_end(&exchange->screening->challenge);
    release_policies(exchange->screening->judgement.policies);
}
