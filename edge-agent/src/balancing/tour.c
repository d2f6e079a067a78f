#include "balancing/tour.h"

#include "balancing/draw.h"
#include "balancing/health.h"

void tour_start(struct tour *tour, struct balance *balance, enum origin_channel channel)
{
    *tour = (struct tour){.balance = balance, .channel = channel, .failure = FAILURE_NO_ORIGIN};
}

/* Those of its working origins that have not been tried, if the pool is healthy. */
static uint64_t offer_of(const struct tour *tour, size_t index, uint64_t now, bool *is_healthy)
{
    const struct store_pool *pool = balance_pool(tour->balance, index);
    uint64_t working = pool_working_origins(pool, tour->channel, now);
    *is_healthy = pool_has_enough(pool, working);
    return *is_healthy ? working & ~tour->tried[index] : 0;
}

static uint32_t outstanding_in(const struct store_pool *pool)
{
    uint32_t count = 0;
    for (size_t i = 0; i < pool->origin_count; i++)
        count += load_outstanding(load_find(pool->origins[i].key));
    return count;
}

/* These three move the tour to a pool, and give the origins there that it may pick from. */
static uint64_t enter_listed_pool(struct tour *tour, uint64_t now)
{
    const struct balance *balance = tour->balance;
    bool heeds_loads = balance->steering == SELVEDGE__BALANCER__STEERING__LEAST_OUTSTANDING && !balance->is_hashed;
    struct contender contenders[MAX_BALANCER_POOLS];
    uint64_t offers[MAX_BALANCER_POOLS];
    for (size_t i = 0; i < balance->listed_count; i++) {
        bool is_healthy;
        offers[i] = offer_of(tour, i, now, &is_healthy);
        if (offers[i] && balance->steering == SELVEDGE__BALANCER__STEERING__IN_ORDER) {
            tour->place.pool = i;
            return offers[i];
        }
        contenders[i] = (struct contender){
            .identity = bytes_hash(bytes_of(balance->pools[i].held->cached.name.id, STORE_ID_SIZE), 0),
            .weight = offers[i] ? balance->pools[i].weight : 0,
            .load = heeds_loads ? outstanding_in(balance_pool(balance, i)) : 0,
        };
    }
    size_t winner = balance->listed_count ? draw_winner(contenders, balance->listed_count, balance->dice) : 0;
    if (winner >= balance->listed_count)
        return 0;
    tour->place.pool = winner;
    return offers[winner];
}

static uint64_t enter_fallback(struct tour *tour, uint64_t now)
{
    tour->place.pool = tour->balance->fallback;
    const struct store_pool *pool = balance_pool(tour->balance, tour->place.pool);
    uint64_t untried = ~tour->tried[tour->place.pool];
    uint64_t working = pool_working_origins(pool, tour->channel, now) & untried;
    return working ? working : pool_open_origins(pool) & untried;
}

static uint64_t enter_pool(struct tour *tour, uint64_t now)
{
    bool is_healthy = false;
    uint64_t offer = tour->has_pool ? offer_of(tour, tour->place.pool, now, &is_healthy) : 0;
    if (offer || (is_healthy && !tour->balance->fails_over_across_pools))
        return offer;
    offer = enter_listed_pool(tour, now);
    return offer ? offer : enter_fallback(tour, now);
}

static bool pick(struct tour *tour, uint64_t now)
{
    uint64_t offer = enter_pool(tour, now);
    const struct balance *balance = tour->balance;
    const struct store_pool *pool = balance_pool(balance, tour->place.pool);
    if (!offer)
        return false;
    bool heeds_loads = pool->steering == SELVEDGE__POOL__STEERING__LEAST_OUTSTANDING && !balance->is_hashed;
    bool is_by_client = pool->steering == SELVEDGE__POOL__STEERING__HASH && !balance->is_hashed;
    struct contender contenders[MAX_POOL_ORIGINS];
    for (size_t i = 0; i < pool->origin_count; i++)
        contenders[i] = (struct contender){
            .identity = pool->origins[i].key,
            .weight = offer & origin_bit(i) ? pool->origins[i].weight : 0,
            .load = heeds_loads ? load_outstanding(load_find(pool->origins[i].key)) : 0,
        };
    tour->place.origin =
        draw_winner(contenders, pool->origin_count, is_by_client ? balance->client_hash : balance->dice);
    return true;
}

static bool has_tried_pin(const struct tour *tour)
{
    return tour->tried[tour->balance->pin.pool] & origin_bit(tour->balance->pin.origin);
}

static bool pin_works(const struct tour *tour, uint64_t now)
{
    const struct balance *balance = tour->balance;
    const struct pool_origin *origin = balance_origin(balance, balance->pin);
    return !has_tried_pin(tour) && !origin_is_unhealthy(balance_pool(balance, balance->pin.pool), origin) &&
           !load_trouble(load_find(origin->key), tour->channel, now);
}

static bool find_place(struct tour *tour, uint64_t now)
{
    const struct balance *balance = tour->balance;
    if (!balance->is_pinned)
        return pick(tour, now);
    if (pin_works(tour, now)) {
        tour->place = balance->pin;
        return true;
    }
    bool must_fail = has_tried_pin(tour) && balance->affinity.failover == SELVEDGE__AFFINITY__FAILOVER__NEVER;
    return !must_fail && pick(tour, now);
}

const struct pool_origin *tour_origin(struct tour *tour, uint64_t now)
{
    if (!tour->origin && find_place(tour, now)) {
        tour->has_pool = true;
        tour->arrived_at = now;
        tour->origin = balance_origin(tour->balance, tour->place);
        tour->load = load_begin(tour->origin->key, tour->channel, now);
    }
    return tour->origin;
}

void tour_succeed(struct tour *tour, uint64_t now)
{
    tour->balance->served = tour->origin;
    load_note_success(tour->load, tour->channel, now);
    for (const struct tour_suspect *suspect = tour->suspects; suspect < tour->suspects + tour->suspect_count; suspect++)
        load_note_failure(load_find(suspect->key), tour->channel, suspect->failure, suspect->arrived_at, now);
    tour->suspect_count = 0;
}

/* A visitor must not be able to take an origin out, as with a path that it hangs up on or a name that it lacks. */
static bool is_surely_the_origins(enum http_failure failure)
{
    switch (failure) {
    case FAILURE_FORBIDDEN_ORIGIN:
    case FAILURE_ORIGIN_CONNECT_TIMEOUT:
    case FAILURE_ORIGIN_HANDSHAKE_TIMEOUT:
    case FAILURE_ORIGIN_NOT_TLS:
    case FAILURE_ORIGIN_REFUSED:
    case FAILURE_ORIGIN_TOO_SLOW:
    case FAILURE_ORIGIN_UNREACHABLE:
    case FAILURE_ORIGIN_UNRESOLVED:
        return true;
    default:
        return false;
    }
}

void tour_fail(struct tour *tour, enum http_failure failure, uint64_t now)
{
    if (!tour->origin)
        return;
    tour->tried[tour->place.pool] |= origin_bit(tour->place.origin);
    if (is_surely_the_origins(failure))
        load_note_failure(tour->load, tour->channel, failure, tour->arrived_at, now);
    else if (failure && failure != FAILURE_EDGE_BUSY && tour->suspect_count < TOUR_MAX_SUSPECTS)
        tour->suspects[tour->suspect_count++] = (struct tour_suspect){tour->origin->key, failure, tour->arrived_at};
    if (failure)
        tour->failure = failure;
    tour_leave(tour);
}

void tour_leave(struct tour *tour)
{
    load_end(tour->load);
    tour->load = NULL;
    tour->origin = NULL;
}
