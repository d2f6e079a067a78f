#include "http/prefix.h"

#include "http/exchange.h"

#include <stdlib.h>

void prefix_begin(struct body_prefix *prefix, size_t wanted)
{
    *prefix = (struct body_prefix){.wanted = wanted, .is_filling = true, .is_unsent = true};
}

/* Among prefixes, `count` counts bytes as well. */
static void charge(struct exchange *exchange, size_t capacity)
{
    struct body_prefix *prefix = &exchange->prefix;
    struct holdings *all = &exchange->proxy->prefixes;
    struct holdings *own = &exchange->route.tenant->prefixes;
    all->count = all->count - prefix->capacity + capacity;
    own->count = own->count - prefix->capacity + capacity;
    if (!prefix->capacity)
        holding_add(&prefix->holding, all, own);
    else if (!capacity)
        holding_remove(&prefix->holding, all, own);
    prefix->capacity = capacity;
}

void prefix_release(struct exchange *exchange)
{
    struct body_prefix *prefix = &exchange->prefix;
    if (!prefix->wanted)
        return;
    if (prefix->capacity)
        charge(exchange, 0);
    free(prefix->data);
    *prefix = (struct body_prefix){0};
}

static void evict_while_crowded(struct exchange *exchange)
{
    struct proxy *proxy = exchange->proxy;
    size_t limit = (size_t)proxy->options.limits.held_mib << 20;
    const struct tenant *tenant = exchange->route.tenant;
    for (struct holding *oldest; (oldest = holding_to_evict(&proxy->prefixes, &tenant->prefixes, limit));) {
        struct exchange *victim = CONTAINER_OF(oldest, struct exchange, prefix.holding);
        exchange_fail(victim, victim->route.tenant == tenant ? FAILURE_ZONE_BUSY : FAILURE_EDGE_BUSY);
        timer_start(proxy->loop, victim->fetch.wake, 0);
    }
}

static bool grow(struct exchange *exchange, size_t needed)
{
    struct body_prefix *prefix = &exchange->prefix;
    size_t capacity = 2 * prefix->capacity < prefix->wanted ? 2 * prefix->capacity : prefix->wanted + 1;
    if (capacity < needed)
        capacity = needed;
    uint8_t *data = realloc(prefix->data, capacity);
    if (!data)
        return false;
    prefix->data = data;
    charge(exchange, capacity);
    return true;
}

void prefix_fill(struct exchange *exchange, struct bytes data, bool is_last)
{
    struct body_prefix *prefix = &exchange->prefix;
    if (prefix->length + data.length > prefix->capacity && !grow(exchange, prefix->length + data.length)) {
        exchange_fail(exchange, FAILURE_EDGE_BUSY);
        return;
    }
    if (data.length)
        memcpy(prefix->data + prefix->length, data.data, data.length);
    prefix->length += data.length;
    prefix->is_whole = is_last;
    prefix->is_filling = !is_last && prefix->length <= prefix->wanted;
    evict_while_crowded(exchange);
}

bool prefix_send(struct exchange *exchange)
{
    struct body_prefix *prefix = &exchange->prefix;
    size_t room = prefix->is_unsent ? fetch_upload_room(&exchange->fetch) : 0;
    if (!room)
        return false;
    struct bytes data = bytes_after(prefix_bytes(prefix), prefix->sent);
    prefix->is_unsent = data.length > room;
    data.length = prefix->is_unsent ? room : data.length;
    prefix->sent += data.length;
    fetch_upload(&exchange->fetch, data, prefix->is_whole && !prefix->is_unsent);
    if (!prefix->is_unsent && !prefix->is_kept)
        prefix_release(exchange);
    return true;
}
