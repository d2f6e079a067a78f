#include "http/cache_terms.h"

#include "base/clock.h"
#include "cache_rules/decide.h"
#include "http/shift.h"
#include "http/twins.h"
#include "purge/marks.h"
#include "store/lookup.h"

#define DEVICE_TYPE BYTES("CF-Device-Type")

static void read_zone(struct tenant *tenant, const struct store_view *view)
{
    struct bytes value;
    tenant->has_cache_policy = store_find_entry(view, tenant->zone_id, KIND_CACHE_POLICY, BYTES(""), &value);
    tenant->purge_stamp = purge_present_stamp(view, tenant->zone_id);
    tenant->cache_read_in = store_view_generation(view);
}

static enum http_failure decide(struct exchange *exchange, const struct cache_policy *policy,
                                struct cache_decision *decision)
{
    struct shift shift;
    enum http_failure failure = policy->program ? shift_begin(exchange, &shift) : FAILURE_NONE;
    if (failure)
        return failure;
    bool is_decided = cache_policy_decide(policy, &exchange->request, clock_microseconds() / 1000000,
                                          policy->program ? &shift.facts : NULL, &exchange->arena, decision);
    if (policy->program && (failure = shift_end(exchange, &shift)))
        return failure;
    return is_decided ? FAILURE_NONE : FAILURE_EDGE_BUSY;
}

enum http_failure cache_terms_find(struct exchange *exchange, struct cache_terms *terms)
{
    struct tenant *tenant = exchange->route.tenant;
    if (tenant->cache_read_in != store_view_generation(exchange->view))
        read_zone(tenant, exchange->view);
    *terms = (struct cache_terms){.settings.key_target = exchange->request.target, .stamp = tenant->purge_stamp};
    if (!tenant->has_cache_policy)
        return FAILURE_NONE;

    struct cached *cached;
    enum http_failure failure = shift_load_rules(exchange, &exchange->proxy->cache_policies, tenant->zone_id, &cached);
    if (failure)
        return failure;
    const struct cache_policy *policy = CONTAINER_OF(cached, struct cache_policy, cached);
    struct cache_decision decision = {.settings = {.eligibility = CACHE_INELIGIBLE}};
    if (policy->message)
        failure = decide(exchange, policy, &decision);
    cached_release(cached);
    terms->settings = decision.settings;
    if (!failure && decision.device_type.length) {
        fields_remove_twins(&exchange->request.fields, DEVICE_TYPE);
        http_fields_add(&exchange->request.fields, FIELD_OTHER, DEVICE_TYPE, decision.device_type);
    }
    return failure;
}

static void add_alias(struct purge_question *question, struct bytes target)
{
    if (!bytes_equal(target, question->target) && !(question->alias_count && bytes_equal(target, question->aliases[0])))
        question->aliases[question->alias_count++] = target;
}

bool cache_terms_is_purged(struct exchange *exchange, const struct cache_terms *terms, struct purge_stamp *stamp,
                           struct bytes tags)
{
    if (stamp->lineage != terms->stamp.lineage)
        return true;
    if (stamp->fetched >= terms->stamp.fetched)
        return false;
    struct purge_question question = {
        .zone_id = exchange->route.tenant->zone_id,
        .host = exchange->request.host,
        .target = terms->settings.key_target,
        .tags = tags,
    };
    add_alias(&question, exchange->asked_target);
    add_alias(&question, exchange->request.target);
    if (!question.alias_count && stamp->checked >= terms->stamp.checked)
        return false;

    const struct store_view *view = exchange->view ? exchange->view : store_view_begin(exchange->proxy->store);
    bool is_purged = !view || purge_fits(view, &question, stamp);
    if (view && !exchange->view)
        store_view_end(exchange->proxy->store);
    return is_purged;
}
