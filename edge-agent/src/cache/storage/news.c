#include "cache/storage/news.h"

#include <sys/eventfd.h>

static void ring(const struct cache *cache, uint32_t number)
{
    if (!atomic_exchange(&cache->region.mailboxes[number].is_rung, true))
        eventfd_write(cache->region.bells[number], 1);
}

void news_reset_bell(const struct cache *cache)
{
    eventfd_t rings;
    eventfd_read(cache->bell.fd, &rings);
    cache->region.mailboxes[cache->number].is_rung = false;
}

static void wake(struct cache *cache, size_t bucket)
{
    for (struct list *link; (link = list_take_first(&cache->waiters[bucket]));)
        timer_start(cache->loop, CONTAINER_OF(link, struct cache_waiter, link)->wake, 0);
}

static void on_bell(struct watch *watch, uint32_t events)
{
    (void)events;
    struct cache *cache = CONTAINER_OF(watch, struct cache, bell);
    _Atomic uint64_t *news = cache->region.mailboxes[cache->number].news;
    news_reset_bell(cache);
    for (size_t i = 0; i < NEWS_BUCKETS / 64; i++)
        for (uint64_t bits = news[i] ? atomic_exchange(&news[i], 0) : 0; bits; bits &= bits - 1)
            wake(cache, 64 * i + (size_t)__builtin_ctzll(bits));
}

static void on_recheck(struct timer *timer)
{
    struct cache *cache = CONTAINER_OF(timer, struct cache, recheck);
    news_reset_bell(cache);
    for (size_t bucket = 0; bucket < NEWS_BUCKETS; bucket++)
        wake(cache, bucket);
}

void news_prepare(struct cache *cache)
{
    cache->bell.on_ready = on_bell;
    cache->recheck.on_expiry = on_recheck;
}

/* Sets fill from their first way, so a slot's low bits alone would crowd a few buckets. */
static size_t bucket_of(uint32_t slot)
{
    return (slot / CACHE_WAYS + slot % CACHE_WAYS * (NEWS_BUCKETS / CACHE_WAYS)) % NEWS_BUCKETS;
}

void news_await(struct cache *cache, uint32_t slot, struct cache_waiter *waiter)
{
    cache_stop_waiting(waiter);
    list_append(&cache->waiters[bucket_of(slot)], &waiter->link);
    cache->region.entries[slot].waiting_servers |= UINT64_C(1) << cache->number % 64;
    if (!timer_is_running(&cache->recheck))
        timer_start(cache->loop, &cache->recheck, RECHECK_MS);
}

static void deliver(struct cache *cache, uint32_t server, size_t bucket)
{
    if (server == cache->number) {
        wake(cache, bucket);
        return;
    }
    cache->region.mailboxes[server].news[bucket / 64] |= UINT64_C(1) << bucket % 64;
    ring(cache, server);
}

void news_announce(struct cache *cache, uint32_t slot)
{
    _Atomic uint64_t *waiting = &cache->region.entries[slot].waiting_servers;
    for (uint64_t bits = *waiting ? atomic_exchange(waiting, 0) : 0; bits; bits &= bits - 1)
        for (uint32_t server = (uint32_t)__builtin_ctzll(bits); server < cache->region.servers; server += 64)
            deliver(cache, server, bucket_of(slot));
}

void news_announce_to_all(struct cache *cache)
{
    for (uint32_t server = 0; server < cache->region.servers; server++) {
        for (size_t i = 0; i < NEWS_BUCKETS / 64; i++)
            cache->region.mailboxes[server].news[i] = UINT64_MAX;
        ring(cache, server);
    }
}

void news_tell_disk(const struct cache *cache, uint32_t slot)
{
    if (!cache->region.sizes.disk)
        return;
    cache->region.changed_slots[slot / 64] |= UINT64_C(1) << slot % 64;
    cache->region.commons->has_changed_slots = true;
    ring(cache, cache->region.servers);
}

void news_wish(const struct cache *cache, uint32_t slot, uint64_t tag)
{
    struct mailbox *mailbox = &cache->region.mailboxes[cache->number];
    uint32_t made = mailbox->wishes_made;
    if (!cache->region.sizes.disk || made - mailbox->wishes_taken >= MAX_WISHES)
        return;
    mailbox->wishes[made % MAX_WISHES].tag = tag;
    mailbox->wishes[made % MAX_WISHES].slot = slot;
    mailbox->wishes_made = made + 1;
    ring(cache, cache->region.servers);
}
