#include "http/caching/search.h"

#include "base/clock.h"
#include "cache/http/conditions.h"
#include "cache/http/selector.h"
#include "http/caching/fill.h"
#include "http/origin/session.h"

enum {
    /* A variant that others are fetching takes five. More are races that keep being lost, or a restless Vary. */
    MAX_STEPS = 10,
    FORSAKEN_SECONDS = 3600,
};

static struct bytes zone_of(const struct exchange *exchange)
{
    return bytes_of(exchange->route.tenant->zone_id, STORE_ID_SIZE);
}

bool search_key(const struct exchange *exchange, struct bytes target, struct bytes extra, struct cache_key *key)
{
    const struct http_request *request = &exchange->request;
    const struct origin_terms *terms = exchange->route.terms;
    /* An origin answers differently over TLS, and what it said unverified must not outlast the switch to strict. */
    struct bytes way = !terms ? BYTES("plain") : terms->is_strict ? BYTES("strict") : BYTES("full");
    const struct bytes parts[] = {request->scheme, request->host, request->port, way, target, extra};
    return cache_key_make(exchange->proxy->cache, zone_of(exchange), parts, COUNT_OF(parts), key);
}

bool search_begin(struct search *search)
{
    const struct cache_settings *settings = &search->terms.settings;
    search->waiter.wake = search->exchange->fetch.wake;
    search->began_at = clock_milliseconds();
    return search_key(search->exchange, settings->key_target, settings->key_extra, &search->key);
}

/* END if the head is of no use, as after an upgrade. */
static enum cache_status read_copy(struct search *search, struct cache_object object, struct stored_copy *copy)
{
    static uint8_t head[CACHE_MAX_HEAD];
    struct exchange *exchange = search->exchange;
    size_t length;
    enum cache_status status = cache_read_head(exchange->proxy->cache, &object, head, &length, &search->waiter);
    if (status != CACHE_OK)
        return status;
    *copy = (struct stored_copy){.object = object, .head = arena_copy(&exchange->arena, bytes_of(head, length))};
    if (!copy->head.data || !record_read(copy->head, &exchange->arena, &copy->record))
        return CACHE_END;
    copy->record.stamp.checked = object.stamp;
    return CACHE_OK;
}

static bool is_purged(struct search *search, struct stored_copy *copy)
{
    struct purge_stamp *stamp = &copy->record.stamp;
    if (cache_terms_is_purged(search->exchange, &search->terms, stamp, copy->record.tags))
        return true;
    if (stamp->checked != copy->object.stamp && !copy->is_filling)
        cache_restamp(search->exchange->proxy->cache, &copy->object, stamp->checked);
    return false;
}

/* If the copy is not this request's variant, moves the search to that variant's key, and says how it goes on. */
static bool is_other_variant(struct search *search, const struct record *record, enum finding *next)
{
    struct exchange *exchange = search->exchange;
    struct digest selector;
    *next = FINDING_ALONE;
    if (!selector_make(&exchange->request.fields, &record->response.fields, &search->terms.settings, &selector))
        return true;
    if (digest_equal(selector, record->selector))
        return false;
    const struct cache_key first = search->key;
    const struct bytes parts[] = {bytes_of(first.digest, sizeof first.digest),
                                  bytes_of(&record->family, sizeof record->family), digest_bytes(&selector)};
    search->copy.object = (struct cache_object){0};
    search->has_waited_in_vain = false;
    if (cache_key_make(exchange->proxy->cache, zone_of(exchange), parts, COUNT_OF(parts), &search->key))
        *next = FINDING_AGAIN;
    return true;
}

static bool suits_visitor(const struct search *search, const struct record *record)
{
    return !search->has_credentials || record->freshness.suits_credentials;
}

/* A slow origin's response may be stale on arrival. It is still as new as any that those who waited could get. */
static bool is_fresh(const struct search *search, const struct freshness *freshness)
{
    if (search->has_waited && freshness->lifetime && freshness->received_at >= search->began_at)
        return true;
    return freshness_lasts(freshness, 0, clock_milliseconds());
}

static enum finding follow_fill(struct search *search)
{
    struct stored_copy copy;
    enum cache_status status = read_copy(search, search->awaited, &copy);
    if (status == CACHE_WAIT) {
        search->has_waited = true;
        return FINDING_WAIT;
    }
    search->awaited = (struct cache_object){0};
    if (status != CACHE_OK) {
        search->has_waited_in_vain = true;
        return FINDING_AGAIN;
    }
    copy.is_filling = true;
    enum finding next;
    if (record_is_pass(&copy.record))
        return FINDING_ALONE;
    if (is_other_variant(search, &copy.record, &next))
        return next;
    if (is_purged(search, &copy)) {
        cache_remove_object(search->exchange->proxy->cache, &copy.object);
        return FINDING_AGAIN;
    }
    if (!suits_visitor(search, &copy.record) || !is_fresh(search, &copy.record.freshness))
        return FINDING_ALONE;
    search->copy = copy;
    return FINDING_HIT;
}

static enum finding join(struct search *search, const struct cache_object *filling)
{
    struct purge_stamp stamp = {search->terms.stamp.lineage, filling->stamp, filling->stamp};
    if (cache_terms_is_purged(search->exchange, &search->terms, &stamp, BYTES(""))) {
        cache_remove_object(search->exchange->proxy->cache, filling);
        return FINDING_AGAIN;
    }
    bool needs_own_validation = search->copy.object.serial && !search->copy.record.freshness.lifetime;
    if (search->is_passing || search->has_waited_in_vain || needs_own_validation)
        return FINDING_ALONE;
    search->awaited = *filling;
    return FINDING_AGAIN;
}

static enum finding lead(struct search *search, const struct cache_object *replaced)
{
    const struct http_request *request = &search->exchange->request;
    /* A fill asks for the whole body, which is a waste where that is unlikely to be stored. */
    bool is_doubtful = search->is_passing || (search->has_credentials && !search->copy.object.serial);
    if (search->has_waited_in_vain || http_request_is_head(request) ||
        (is_doubtful && conditions_are_present(&request->fields)))
        return FINDING_ALONE;
    enum cache_claim claim = fill_begin(search, replaced, &search->fill);
    return claim == CACHE_CLAIMED ? FINDING_FILL : claim == CACHE_OUTRUN ? FINDING_AGAIN : FINDING_ALONE;
}

static enum finding refresh(struct search *search, const struct cache_found *found)
{
    const struct freshness *freshness = &search->copy.record.freshness;
    if (!search->copy.object.serial || search->terms.settings.forbids_stale_while_updating ||
        !freshness_lasts(freshness, freshness->while_revalidating, clock_milliseconds()))
        return found->filling.serial ? join(search, &found->filling) : lead(search, &found->stored);
    struct fill *fill;
    if (!found->filling.serial && fill_may_be_left(search->exchange) &&
        fill_begin(search, &found->stored, &fill) == CACHE_CLAIMED)
        fill_leave(fill);
    return FINDING_UPDATING;
}

/* A first variant that nobody renews may have a Vary that the origin has dropped, so a new one takes its place. */
static bool gives_way(const struct search *search, const struct record *record)
{
    if (freshness_lasts(&record->freshness, FORSAKEN_SECONDS, clock_milliseconds()))
        return false;
    struct search trial = *search;
    enum finding next;
    if (!is_other_variant(&trial, record, &next) || next != FINDING_AGAIN)
        return false;
    struct cache_found own;
    struct cache_waiter waiter = {.wake = search->waiter.wake};
    enum cache_status status = cache_find(search->exchange->proxy->cache, &trial.key, &own, &waiter);
    cache_stop_waiting(&waiter);
    return status == CACHE_OK && !own.stored.serial && !own.filling.serial;
}

static enum finding look(struct search *search)
{
    struct cache_found found;
    if (cache_find(search->exchange->proxy->cache, &search->key, &found, &search->waiter) == CACHE_WAIT)
        return FINDING_WAIT;
    struct stored_copy copy;
    enum cache_status status = found.stored.serial ? read_copy(search, found.stored, &copy) : CACHE_END;
    if (status == CACHE_WAIT || status == CACHE_GONE)
        return status == CACHE_WAIT ? FINDING_WAIT : FINDING_AGAIN;

    const struct record *record = &copy.record;
    search->copy.object = (struct cache_object){0};
    search->family = status == CACHE_OK ? record->family : 0;
    search->is_passing =
        status == CACHE_OK && record_is_pass(record) && freshness_lasts(&record->freshness, 0, clock_milliseconds());
    /* Purged, even another variant gives way. Otherwise its Vary would part visitors for as long as any came. */
    if (status != CACHE_OK || record_is_pass(record) || is_purged(search, &copy) || gives_way(search, record))
        return refresh(search, &found);
    enum finding next;
    if (is_other_variant(search, record, &next))
        return next;
    if (!suits_visitor(search, record))
        return FINDING_ALONE;
    search->copy = copy;
    return is_fresh(search, &record->freshness) ? FINDING_HIT : refresh(search, &found);
}

enum finding search_advance(struct search *search)
{
    for (; search->steps < MAX_STEPS; search->steps++) {
        enum finding finding = search->awaited.serial ? follow_fill(search) : look(search);
        if (finding != FINDING_AGAIN)
            return finding;
    }
    return FINDING_ALONE;
}

bool search_has_stand_in(struct search *search)
{
    const struct freshness *freshness = &search->copy.record.freshness;
    return search->copy.object.serial && freshness_lasts(freshness, freshness->if_error, clock_milliseconds()) &&
           !is_purged(search, &search->copy);
}
