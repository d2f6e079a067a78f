#include "firewall/counters.h"

#include <errno.h>
#include <openssl/evp.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>

enum {
    STEPS = 20,
    SLICES = STEPS + 1, /* The oldest is only partly inside the window. */
    WAYS = 8,
    LOCKS = 256,
    ZONE_ID_SIZE = 16,
    MILLISECONDS = 1000,
};

struct window {
    uint64_t newest; /* Which slice, counted from the clock's start. */
    uint64_t mitigated_until;
    uint32_t slices[SLICES];
};

/* A counter can be in one set only. What choosing a victim needs lies together, apart from the windows. */
struct set {
    uint64_t names[WAYS];
    uint64_t expires[WAYS];
    uint32_t zones[WAYS];
    uint8_t fullness[WAYS]; /* When it was last counted: UINT8_MAX at the limit. */
    struct window windows[WAYS];
};

struct counts {
    pthread_mutex_t locks[LOCKS];
    struct set sets[];
};

/* Each process has its own copy. A server can overwrite what is shared, and later children must not go by that. */
struct counters {
    struct counts *shared;
    size_t size;
    size_t set_count;
    uint8_t secret[16];
};

/* A counter's set, locked, and its way in that. */
struct place {
    pthread_mutex_t *lock;
    struct set *set;
    uint64_t name;
    size_t way; /* WAYS if it has none. */
};

/* Robust, so that a server that dies with one stops no other. */
static bool init_locks(struct counts *counts)
{
    pthread_mutexattr_t attributes;
    bool is_ready = pthread_mutexattr_init(&attributes) == 0 &&
                    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED) == 0 &&
                    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST) == 0;
    for (size_t i = 0; i < LOCKS && is_ready; i++)
        is_ready = pthread_mutex_init(&counts->locks[i], &attributes) == 0;
    return is_ready;
}

struct counters *counters_map(size_t capacity)
{
    size_t set_count = capacity / WAYS + !(capacity / WAYS);
    size_t size = sizeof(struct counts) + set_count * sizeof(struct set);
    struct counters *counters = malloc(sizeof *counters);
    void *shared = counters ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0) : MAP_FAILED;
    if (shared == MAP_FAILED) {
        free(counters);
        return NULL;
    }
    *counters = (struct counters){.shared = shared, .size = size, .set_count = set_count};
    if (getrandom(counters->secret, sizeof counters->secret, 0) == sizeof counters->secret && init_locks(shared))
        return counters;
    counters_unmap(counters);
    return NULL;
}

void counters_unmap(struct counters *counters)
{
    if (counters)
        munmap(counters->shared, counters->size);
    free(counters);
}

/* Keyed, since visitors choose the keys, and one who could aim at a set could empty it. */
static void hash_counter(const struct counters *counters, const struct counter *counter, uint64_t hash[2])
{
    static EVP_MAC_CTX *siphash;
    if (!siphash) {
        EVP_MAC *algorithm = EVP_MAC_fetch(NULL, "SIPHASH", NULL);
        siphash = algorithm ? EVP_MAC_CTX_new(algorithm) : NULL;
        EVP_MAC_free(algorithm);
    }
    bool is_hashed = siphash && EVP_MAC_init(siphash, counters->secret, sizeof counters->secret, NULL) &&
                     EVP_MAC_update(siphash, counter->zone_id, ZONE_ID_SIZE) &&
                     EVP_MAC_update(siphash, (const uint8_t *)&counter->period_seconds, sizeof(uint32_t)) &&
                     EVP_MAC_update(siphash, counter->key.data, counter->key.length) &&
                     EVP_MAC_final(siphash, (uint8_t *)hash, NULL, 2 * sizeof hash[0]);
    if (!is_hashed)
        abort(); /* Only a broken OpenSSL gets here, and going on would switch every limit off. */
}

static struct place lock_place(struct counters *counters, const struct counter *counter, uint64_t now)
{
    uint64_t hash[2];
    hash_counter(counters, counter, hash);
    size_t index = hash[0] % counters->set_count;
    struct counts *counts = counters->shared;
    struct place place = {.lock = &counts->locks[index % LOCKS], .set = &counts->sets[index], .name = hash[1]};
    /* Any half-made change is still a valid state. */
    if (pthread_mutex_lock(place.lock) == EOWNERDEAD)
        pthread_mutex_consistent(place.lock);
    while (place.way < WAYS && (place.set->names[place.way] != place.name || place.set->expires[place.way] <= now))
        place.way++;
    return place;
}

static size_t choose_victim(const struct set *set, uint32_t zone, uint64_t now)
{
    size_t victim = 0;
    unsigned worst = 0;
    for (size_t way = 0; way < WAYS; way++) {
        if (set->expires[way] <= now)
            return way;
        unsigned crowd = set->zones[way] == zone;
        for (size_t other = 0; other < WAYS; other++)
            crowd += set->zones[other] == set->zones[way];
        unsigned rank = crowd << 8 | (UINT8_MAX - set->fullness[way]);
        if (rank > worst || (rank == worst && set->expires[way] < set->expires[victim])) {
            worst = rank;
            victim = way;
        }
    }
    return victim;
}

static uint64_t slice_length(const struct counter *counter)
{
    return counter->period_seconds ? (uint64_t)counter->period_seconds * MILLISECONDS / STEPS : 1;
}

/* Another core may have read the clock a moment later. Its slice then stays the newest. */
static uint64_t slide(struct window *window, const struct counter *counter, uint64_t now)
{
    uint64_t present = now / slice_length(counter);
    for (uint64_t slice = window->newest + 1; slice <= present && slice <= window->newest + SLICES; slice++)
        window->slices[slice % SLICES] = 0;
    if (present > window->newest)
        window->newest = present;
    uint64_t total = 0;
    for (size_t i = 0; i < SLICES; i++)
        total += window->slices[i];
    return total;
}

static uint64_t read_total(const struct place *place, const struct counter *counter, uint64_t now)
{
    return place->way < WAYS ? slide(&place->set->windows[place->way], counter, now) : 0;
}

static struct window *take_window(struct place *place, const struct counter *counter, uint64_t now)
{
    struct set *set = place->set;
    if (place->way == WAYS) {
        uint32_t zone = (uint32_t)bytes_hash(bytes_of(counter->zone_id, ZONE_ID_SIZE), 0);
        place->way = choose_victim(set, zone, now);
        set->expires[place->way] = 0;
        set->names[place->way] = place->name;
        set->zones[place->way] = zone;
        set->windows[place->way] = (struct window){.newest = now / slice_length(counter)};
    }
    return &set->windows[place->way];
}

static void keep(const struct place *place, const struct counter *counter, uint64_t total, uint64_t until)
{
    struct set *set = place->set;
    set->fullness[place->way] = total >= counter->limit ? UINT8_MAX : (uint8_t)(total * UINT8_MAX / counter->limit);
    if (until > set->expires[place->way])
        set->expires[place->way] = until;
}

static void count(struct place *place, const struct counter *counter, uint64_t total, uint32_t weight, uint64_t now)
{
    if (!weight)
        return;
    struct window *window = take_window(place, counter, now);
    uint32_t *slice = &window->slices[window->newest % SLICES];
    *slice = weight > UINT32_MAX - *slice ? UINT32_MAX : *slice + weight;
    keep(place, counter, total + weight, (window->newest + SLICES) * slice_length(counter));
}

/* When enough has left the window for `wanted`, which includes what is in it, to be within the limit. */
static uint64_t time_of_room(const struct window *window, const struct counter *counter, uint64_t wanted)
{
    uint64_t slice = window->newest;
    while (wanted > counter->limit && slice < window->newest + SLICES)
        wanted -= window->slices[++slice % SLICES];
    return slice * slice_length(counter);
}

static uint32_t turn_away(struct place *place, const struct counter *counter, uint64_t wanted, uint64_t now)
{
    struct window *window = take_window(place, counter, now);
    if (window->mitigated_until <= now && counter->mitigation_seconds)
        window->mitigated_until = now + (uint64_t)counter->mitigation_seconds * MILLISECONDS;
    keep(place, counter, UINT64_MAX, window->mitigated_until);
    uint64_t room = time_of_room(window, counter, wanted);
    uint64_t until = room > window->mitigated_until ? room : window->mitigated_until;
    return until > now ? (uint32_t)((until - now + MILLISECONDS - 1) / MILLISECONDS) : 1;
}

uint32_t counters_admit(struct counters *counters, const struct counter *counter, uint32_t weight, uint64_t now)
{
    struct place place = lock_place(counters, counter, now);
    uint64_t total = read_total(&place, counter, now);
    bool is_mitigated = place.way < WAYS && place.set->windows[place.way].mitigated_until > now;
    uint32_t wait = 0;
    if (is_mitigated || total + weight > counter->limit)
        wait = turn_away(&place, counter, total + weight, now);
    else
        count(&place, counter, total, weight, now);
    pthread_mutex_unlock(place.lock);
    return wait;
}

void counters_add(struct counters *counters, const struct counter *counter, uint32_t weight, uint64_t now)
{
    struct place place = lock_place(counters, counter, now);
    count(&place, counter, read_total(&place, counter, now), weight, now);
    pthread_mutex_unlock(place.lock);
}

void counters_take_back(struct counters *counters, const struct counter *counter, uint64_t then, uint64_t now)
{
    struct place place = lock_place(counters, counter, now);
    if (read_total(&place, counter, now)) {
        struct window *window = &place.set->windows[place.way];
        uint64_t slice = then / slice_length(counter);
        /* A core whose clock was behind has counted it in a later slice. */
        while (slice < window->newest && slice + SLICES > window->newest && !window->slices[slice % SLICES])
            slice++;
        if (slice + SLICES > window->newest && window->slices[slice % SLICES])
            window->slices[slice % SLICES]--;
    }
    pthread_mutex_unlock(place.lock);
}

uint64_t counters_read(struct counters *counters, const struct counter *counter, uint64_t now)
{
    struct place place = lock_place(counters, counter, now);
    uint64_t total = read_total(&place, counter, now);
    pthread_mutex_unlock(place.lock);
    return total;
}
