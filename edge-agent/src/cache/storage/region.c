#include "cache/storage/region.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

enum {
    NUMBER_BITS = 10,
    CLAIM_SPINS = 2000,
    CLAIM_YIELDS = 4,
};

struct layout {
    uint8_t *base; /* NULL while only measuring. */
    size_t size;
};

static void *place(struct layout *layout, size_t count, size_t item_size)
{
    void *at = layout->base ? layout->base + layout->size : NULL;
    layout->size += units_for(count * item_size, CACHE_PAGE_SIZE) * CACHE_PAGE_SIZE;
    return at;
}

static size_t lay_out(struct cache_region *region, void *base)
{
    struct layout layout = {.base = base};
    region->commons = place(&layout, 1, sizeof *region->commons);
    region->mailboxes = place(&layout, region->servers + 1, sizeof *region->mailboxes);
    region->sets = place(&layout, region->slot_count / CACHE_WAYS, sizeof *region->sets);
    region->entries = place(&layout, region->slot_count, sizeof *region->entries);
    region->changed_slots = place(&layout, units_for(region->slot_count, 64), sizeof *region->changed_slots);
    region->tags = place(&layout, region->page_count, sizeof *region->tags);
    region->pages = place(&layout, region->page_count, sizeof *region->pages);
    region->page_bytes = place(&layout, region->page_count, CACHE_PAGE_SIZE);
    return layout.size;
}

uint64_t monotonic_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static bool map(struct cache_region *region)
{
    region->mapped_size = lay_out(region, NULL);
    void *base = mmap(NULL, region->mapped_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED)
        return false;
    madvise(base, region->mapped_size, MADV_DONTDUMP);
    lay_out(region, base);

    /* Its process is given the benefit of the doubt while it starts. */
    region->commons->disk_seen_at = monotonic_milliseconds();
    region->commons->disk_takes_writes = region->sizes.disk != 0;
    region->commons->has_loaded = !region->sizes.disk;
    return true;
}

static bool make_bells(struct cache_region *region)
{
    if (!(region->bells = malloc((region->servers + 1) * sizeof *region->bells)))
        return false;
    bool has_all = true;
    for (size_t i = 0; i <= region->servers; i++) {
        region->bells[i] = has_all ? eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC) : -1;
        has_all = region->bells[i] >= 0;
    }
    return has_all;
}

struct cache_region *cache_region_create(struct cache_sizes sizes, size_t servers)
{
    struct cache_region *region = malloc(sizeof *region);
    if (!region)
        return NULL;
    /* Sets fill unevenly, so there are half as many slots again as the disk has objects. */
    uint64_t pages = sizes.memory / CACHE_PAGE_SIZE;
    uint64_t slots = pages + sizes.disk / CACHE_DISK_PER_OBJECT * 3 / 2;
    *region = (struct cache_region){
        .sizes = sizes,
        .servers = (uint32_t)servers,
        .slot_count = (uint32_t)(slots - slots % CACHE_WAYS),
        .page_count = (uint32_t)(pages - pages % CACHE_WAYS),
    };
    if (getrandom(&region->seed, sizeof region->seed, 0) == sizeof region->seed && map(region) && make_bells(region))
        return region;
    int cause = errno;
    cache_region_leave(region);
    errno = cause;
    return NULL;
}

void cache_region_leave(struct cache_region *region)
{
    if (!region)
        return;
    if (region->commons)
        munmap(region->commons, region->mapped_size);
    for (size_t i = 0; region->bells && i <= region->servers; i++)
        if (region->bells[i] >= 0)
            close(region->bells[i]);
    free(region->bells);
    free(region);
}

static uint32_t name_of(uint32_t number, uint32_t life)
{
    return life << NUMBER_BITS | (number + 1);
}

bool region_enter(struct cache *cache, const struct cache_region *region, size_t number, struct loop *loop)
{
    cache->region = *region;
    cache->loop = loop;
    cache->number = (uint32_t)number;
    cache->name = name_of(cache->number, ++region->mailboxes[number].life);
    cache->joined_at = loop_now(loop);
    cache->bell.fd = region->bells[number];
    for (size_t i = 0; i < NEWS_BUCKETS; i++)
        list_init(&cache->waiters[i]);
    return loop_add(loop, &cache->bell, EPOLLIN);
}

bool region_is_alive(const struct cache *cache, uint32_t name)
{
    uint32_t number = (name & ((1U << NUMBER_BITS) - 1)) - 1;
    return number <= cache->region.servers && name == name_of(number, cache->region.mailboxes[number].life);
}

bool region_claim(const struct cache *cache, _Atomic uint32_t *claim)
{
    for (int attempt = 0; attempt < CLAIM_SPINS + CLAIM_YIELDS; attempt++) {
        uint32_t holder = *claim;
        if (!region_is_alive(cache, holder) && atomic_compare_exchange_strong(claim, &holder, cache->name))
            return true;
        if (attempt >= CLAIM_SPINS)
            sched_yield(); /* The holder may be waiting for this CPU. */
    }
    return false;
}
