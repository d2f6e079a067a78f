#include "http/shift.h"

#include "base/clock.h"
#include "http/screening_host.h"
#include "http/steering_state.h"
#include "store/format.h"
#include "store/lookup.h"

static bool find_in_organization(struct exchange *exchange, uint8_t kind, struct bytes id, struct bytes *body)
{
    /* When the response comes, no view is open, and few rules need one. */
    if (!exchange->view && !(exchange->view = store_view_begin(exchange->proxy->store)))
        return false;
    if (!store_find_entry(exchange->view, exchange->route.organization_id, kind, id, body))
        return false;
    *body = entry_body(*body);
    return true;
}

static bool find_list(void *context, struct bytes id, struct bytes *packed)
{
    return find_in_organization(context, KIND_LIST, id, packed);
}

static bool find_redirect_list(void *context, struct bytes id, struct bytes *table)
{
    return find_in_organization(context, KIND_REDIRECT_LIST, id, table);
}

static unsigned find_threat_score(void *context)
{
    const struct exchange *exchange = context;
    if (!exchange->screening)
        return 0;
    exchange->screening->judgement.now = loop_now(exchange->proxy->loop);
    return threat_score(&exchange->screening->judgement);
}

static struct rule_certificate describe_certificate(void *context)
{
    return screening_describe_certificate(context);
}

static const struct rule_sources costly_facts = {
    .find_list = find_list,
    .find_redirect_list = find_redirect_list,
    .threat_score = find_threat_score,
    .certificate = describe_certificate,
};

enum normalization shift_describe(struct exchange *exchange, struct rule_facts *facts, struct bytes *for_origin)
{
    *facts = (struct rule_facts){.sources = &costly_facts, .context = exchange};
    screening_describe(exchange, facts);
    *for_origin = exchange->request.target;
    if (exchange->screening) {
        const struct judgement *judgement = &exchange->screening->judgement;
        facts->microseconds = judgement->facts.microseconds;
        facts->raw_target = judgement->facts.raw_target;
        facts->target = judgement->reading_count ? judgement->readings[READING_LITERAL] : judgement->facts.target;
        return NORMALIZED;
    }
    struct normal_target normal;
    enum normalization outcome = normalize_target(exchange->request.target, true, &exchange->arena, &normal);
    facts->target = outcome == NORMALIZED ? normal.for_rules : exchange->request.target;
    if (outcome == NORMALIZED)
        *for_origin = normal.for_origin;
    return outcome;
}

enum http_failure shift_begin(struct exchange *exchange, struct shift *shift)
{
    struct bytes for_origin;
    if (exchange->steering)
        shift->facts = exchange->steering->facts;
    else if (shift_describe(exchange, &shift->facts, &for_origin) == NORMALIZATION_LACKED_ROOM)
        return FAILURE_EDGE_BUSY;
    const struct work_shares *shares = &exchange->proxy->work_shares;
    bool is_rationed = work_share_is_used_up(shares, exchange->route.organization_id, turn_time(exchange));
    shift->scratch = arena_with_limit(RULE_MEMORY);
    shift->budget = is_rationed ? RULE_BUDGET / RATIONS_IN_A_BUDGET : RULE_BUDGET;
    shift->began = clock_microseconds();
    shift->had_view = exchange->view;
    shift->facts.arena = &shift->scratch;
    shift->facts.budget = budget_of(shift->budget);
    return FAILURE_NONE;
}

enum http_failure shift_end(struct exchange *exchange, struct shift *shift)
{
    arena_clear(&shift->scratch);
    if (exchange->view && !shift->had_view) {
        store_view_end(exchange->proxy->store);
        exchange->view = NULL;
    }
    screening_charge(exchange, shift->budget - shift->facts.budget.left, shift->began);
    return shift->facts.budget.is_exhausted ? FAILURE_RULES_EXHAUSTED : FAILURE_NONE;
}

enum http_failure shift_load_rules(struct exchange *exchange, struct entry_cache *cache, const uint8_t *scope_id,
                                   struct cached **cached)
{
    struct work_shares *shares = &exchange->proxy->work_shares;
    const uint8_t *payer = exchange->route.organization_id;
    bool is_charged = entry_cache_must_decode(cache, exchange->view, scope_id, NULL);
    if (is_charged && !work_share_allows_load(shares, payer, turn_time(exchange)))
        return FAILURE_RULES_UNAVAILABLE;
    uint64_t began = is_charged ? clock_cpu_microseconds() : 0;
    *cached = entry_cache_find(cache, exchange->view, scope_id, NULL);
    if (is_charged)
        work_shares_charge_load(shares, payer, clock_cpu_microseconds() - began, turn_time(exchange));
    return *cached ? FAILURE_NONE : FAILURE_RULES_UNAVAILABLE;
}
