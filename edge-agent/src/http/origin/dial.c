#include "http/origin/dial.h"

#include "balancing/tour.h"
#include "http/origin/guard.h"

#include <errno.h>

enum {
    OUTAGE_MS = 10 * 1000,
    CONNECT_TIMEOUTS_IN_ALL = 4,
    HTTPS_PORT = 443,
};

struct candidate {
    const struct store_origin *origin; /* NULL if there is none. */
    struct destination destination;
    bool is_in_outage;
};

static uint64_t hash_of(const struct dial *dial, const struct destination *destination)
{
    return bytes_hash(bytes_of(destination, sizeof *destination), dial->proxy->pool.shelves.seed);
}

static struct origin_memo *memo_on(struct proxy *proxy, const struct destination *destination, uint64_t hash)
{
    struct origin_memo *memo = &proxy->memos[hash % COUNT_OF(proxy->memos)];
    if (memcmp(&memo->destination, destination, sizeof *destination) != 0)
        *memo = (struct origin_memo){.destination = *destination};
    return memo;
}

static bool has_failed(const struct dial *dial, uint64_t hash)
{
    for (size_t i = 0; i < dial->failed_count; i++)
        if (dial->failed[i] == hash)
            return true;
    return false;
}

/* What an actual attempt showed is the better explanation. */
static void note_obstacle(struct dial *dial, enum http_failure failure)
{
    if (!dial->failed_count)
        dial->failure = failure;
    if (!dial->latest_failure)
        dial->latest_failure = failure;
}

static void note_failed_attempt(struct dial *dial, const struct destination *destination, enum http_failure failure)
{
    struct proxy *proxy = dial->proxy;
    uint64_t hash = hash_of(dial, destination);
    dial->failed[dial->failed_count++] = hash;
    dial->failure = dial->latest_failure = failure;
    if (failure == FAILURE_EDGE_BUSY)
        return;
    memo_on(proxy, destination, hash)->outage_until = loop_now(proxy->loop) + OUTAGE_MS;
    if (!dial->origin->address.length)
        names_doubt(&proxy->names, dial->route->tenant, dial->origin->hostname);
}

static enum http_failure failure_of(int error)
{
    switch (error) {
    case ECONNREFUSED:
    case ECONNRESET:
        return FAILURE_ORIGIN_REFUSED;
    case ETIMEDOUT:
        return FAILURE_ORIGIN_CONNECT_TIMEOUT;
    case EMFILE:
    case ENFILE:
    case ENOBUFS:
    case ENOMEM:
        return FAILURE_EDGE_BUSY;
    default:
        return FAILURE_ORIGIN_UNREACHABLE;
    }
}

static bool is_dashboard(const struct proxy *proxy, const struct destination *destination)
{
    return bytes_equal(bytes_of(destination->address.bytes, destination->address.length), BYTES("\x7f\0\0\1")) &&
           load_u16(destination->port) == proxy->options.dashboard_port;
}

/* For every request, also where a connection is already open. A verdict holds until the store changes. */
static enum http_failure judge(const struct dial *dial, struct origin_memo *memo)
{
    if (memo->allowed_in == dial->route->generation)
        return FAILURE_NONE;
    if (route_is_of_own_host(dial->route))
        return is_dashboard(dial->proxy, &memo->destination) ? FAILURE_NONE : FAILURE_FORBIDDEN_ORIGIN;
    const struct store_view *view = store_view_begin(dial->proxy->store);
    if (!view)
        return FAILURE_EDGE_BUSY;
    struct store_origin_policy policy;
    store_read_origin_policy(view, dial->route->organization_id, &policy);
    bool is_allowed = origin_is_allowed(&policy, &memo->destination.address, load_u16(memo->destination.port));
    if (is_allowed && store_view_generation(view) == dial->route->generation)
        memo->allowed_in = dial->route->generation;
    store_view_end(dial->proxy->store);
    return is_allowed ? FAILURE_NONE : FAILURE_FORBIDDEN_ORIGIN;
}

static uint16_t port_of(const struct route *route, const struct store_origin *origin)
{
    if (!route->terms)
        return origin->port;
    return origin->tls_port ? origin->tls_port : HTTPS_PORT;
}

static void consider(struct dial *dial, const struct store_origin *origin, const struct ip_address *address,
                     struct candidate *best)
{
    struct candidate candidate = {.origin = origin, .destination.address = origin_unmapped(address)};
    memcpy(candidate.destination.zone_id, dial->route->tenant->zone_id, STORE_ID_SIZE);
    put_u16(candidate.destination.port, port_of(dial->route, origin));

    uint64_t hash = hash_of(dial, &candidate.destination);
    struct origin_memo *memo = memo_on(dial->proxy, &candidate.destination, hash);
    candidate.is_in_outage = memo->outage_until > loop_now(dial->proxy->loop);
    if (has_failed(dial, hash) || (candidate.is_in_outage && best->origin))
        return;
    enum http_failure objection = judge(dial, memo);
    if (objection)
        note_obstacle(dial, objection);
    else
        *best = candidate;
}

static bool is_good(const struct candidate *candidate)
{
    return candidate->origin && !candidate->is_in_outage;
}

/* Returns false if the name has to be waited for. */
static bool consider_name(struct dial *dial, const struct store_origin *origin, struct candidate *best)
{
    struct address_set set;
    switch (names_look_up(&dial->proxy->names, dial->route->tenant, origin->hostname, &dial->waiter, &set)) {
    case NAME_PENDING:
        if (!dial->failed_count)
            dial->failure = FAILURE_ORIGIN_UNRESOLVED;
        return false;
    case NAME_NO_ROOM:
        note_obstacle(dial, FAILURE_EDGE_BUSY);
        return true;
    case NAME_KNOWN:
        break;
    }
    if (!set.count)
        note_obstacle(dial, FAILURE_ORIGIN_UNRESOLVED);
    /* Many edges have no IPv6, so it is used when IPv4 is lacking or fails. */
    size_t preferred = set.ipv4_count ? set.ipv4_count : set.count;
    for (size_t i = 0; i < set.count && !is_good(best); i++)
        consider(dial, origin, &set.items[i < preferred ? (i + (dial->spread >> 32)) % preferred : i], best);
    return true;
}

static bool consider_origin(struct dial *dial, const struct store_origin *origin, struct candidate *best)
{
    if (!origin->address.length)
        return consider_name(dial, origin, best);
    consider(dial, origin, &origin->address, best);
    return true;
}

/* Stays at the tour's origin for as long as that has an address left. */
static bool choose_on_tour(struct dial *dial, struct candidate *best)
{
    uint64_t now = loop_now(dial->proxy->loop);
    for (const struct pool_origin *origin; (origin = tour_origin(dial->tour, now));) {
        if (!consider_origin(dial, &origin->target, best))
            return false;
        if (best->origin)
            break;
        tour_fail(dial->tour, dial->latest_failure, now);
        dial->latest_failure = FAILURE_NONE;
    }
    return true;
}

/* Finds an address that this request has not tried, if possible one that has not failed others. As consider_name. */
static bool choose(struct dial *dial, struct candidate *best)
{
    const struct route *route = dial->route;
    *best = (struct candidate){0};
    if (dial->tour)
        return choose_on_tour(dial, best);
    for (size_t i = 0; i < route->origin_count && !is_good(best); i++)
        if (!consider_origin(dial, &route->origins[(i + (uint32_t)dial->spread) % route->origin_count], best))
            return false;
    return true;
}

/* A pool's origin may go by a name of its own. */
static const struct origin_terms *terms_of(const struct dial *dial, struct origin_terms *room)
{
    struct bytes host = dial->tour ? dial->tour->origin->host : BYTES("");
    if (!dial->route->terms || !host.length)
        return dial->route->terms;
    *room = *dial->route->terms;
    memset(room->host, 0, sizeof room->host);
    memcpy(room->host, host.data, host.length);
    return room;
}

static enum dial_status wait_at_most(struct dial *dial, uint64_t limit_ms)
{
    uint64_t now = loop_now(dial->proxy->loop);
    uint64_t left_ms = dial->give_up_at > now ? dial->give_up_at - now : 0;
    timer_start(dial->proxy->loop, &dial->timeout, left_ms < limit_ms ? left_ms : limit_ms);
    return DIAL_WAITING;
}

static enum dial_status attempt(struct dial *dial, struct origin_link **link)
{
    struct proxy *proxy = dial->proxy;
    while (dial->failed_count < DIAL_MAX_ATTEMPTS && loop_now(proxy->loop) < dial->give_up_at) {
        struct candidate candidate;
        if (!choose(dial, &candidate))
            return wait_at_most(dial, UINT64_MAX);
        if (!candidate.origin)
            break;
        struct origin_terms room;
        struct link_demand demand = {&candidate.destination, terms_of(dial, &room), dial->route->generation,
                                     .surely_open = dial->reuse != DIAL_REUSE_ANY};
        if (dial->reuse != DIAL_REUSE_NONE && (*link = pool_take(&proxy->pool, &demand, dial->wake)))
            return DIAL_CONNECTED;
        dial->origin = candidate.origin;
        dial->connecting = pool_connect(&proxy->pool, &candidate.destination, dial->wake);
        if (dial->connecting)
            return wait_at_most(dial, proxy->options.timeouts.connect);
        note_failed_attempt(dial, &candidate.destination, failure_of(errno));
    }
    if (dial->tour)
        tour_fail(dial->tour, dial->latest_failure, loop_now(proxy->loop));
    return DIAL_FAILED;
}

/* As an errno: 0 once connected, and EINPROGRESS before that. */
static int connect_outcome(const struct dial *dial)
{
    const struct stream *stream = &dial->connecting->stream;
    if (!stream->is_writable)
        return timer_is_running(&dial->timeout) ? EINPROGRESS : ETIMEDOUT;
    int error = 0;
    if (stream->has_error)
        getsockopt(stream->watch.fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    return error;
}

static enum dial_status give_up(struct dial *dial, enum http_failure failure)
{
    note_failed_attempt(dial, &dial->connecting->destination, failure);
    return DIAL_FAILED;
}

static enum dial_status shake_hands(struct dial *dial)
{
    struct origin_link *link = dial->connecting;
    enum handshake_status status = stream_shake_hands(&link->stream);
    if (status == HANDSHAKE_DONE)
        return DIAL_CONNECTED;
    if (status == HANDSHAKE_FAILED)
        return give_up(dial, origin_session_failure(link->session, &link->stream));
    if (timer_is_running(&dial->timeout))
        return DIAL_WAITING;
    return give_up(dial, status == HANDSHAKE_PAUSED ? FAILURE_EDGE_BUSY : FAILURE_ORIGIN_HANDSHAKE_TIMEOUT);
}

/* DIAL_FAILED speaks for this attempt alone. */
static enum dial_status go_on_connecting(struct dial *dial)
{
    struct origin_link *link = dial->connecting;
    if (link->session)
        return shake_hands(dial);
    int error = connect_outcome(dial);
    if (error)
        return error == EINPROGRESS ? DIAL_WAITING : give_up(dial, failure_of(error));
    if (!dial->route->terms)
        return DIAL_CONNECTED;

    struct proxy *proxy = dial->proxy;
    struct origin_terms room;
    link->session =
        origin_session_start(&proxy->origin_tls, link->destination.zone_id, terms_of(dial, &room), &link->stream);
    if (!link->session)
        return give_up(dial, FAILURE_EDGE_BUSY);
    wait_at_most(dial, proxy->options.timeouts.connect);
    return shake_hands(dial);
}

enum dial_status dial_advance(struct dial *dial, struct origin_link **link)
{
    if (dial->connecting) {
        enum dial_status status = go_on_connecting(dial);
        if (status == DIAL_CONNECTED) {
            *link = dial->connecting;
            dial->connecting = NULL;
            dial_stop(dial);
        }
        if (status != DIAL_FAILED)
            return status;
    } else if (dial->waiter.link.next && timer_is_running(&dial->timeout)) {
        return DIAL_WAITING;
    }
    dial_stop(dial);
    return attempt(dial, link);
}

static void on_timeout(struct timer *timer)
{
    struct dial *dial = CONTAINER_OF(timer, struct dial, timeout);
    timer_start(dial->proxy->loop, dial->wake, 0);
}

void dial_start(struct dial *dial, struct proxy *proxy, const struct route *route, enum dial_reuse reuse,
                struct timer *wake)
{
    *dial = (struct dial){
        .failure = FAILURE_ORIGIN_UNREACHABLE,
        .proxy = proxy,
        .route = route,
        .wake = wake,
        .reuse = reuse,
        .spread = proxy_next_id(proxy),
        .give_up_at = loop_now(proxy->loop) + (uint64_t)CONNECT_TIMEOUTS_IN_ALL * proxy->options.timeouts.connect,
        .waiter.wake = wake,
        .timeout.on_expiry = on_timeout,
    };
}

void dial_stop(struct dial *dial)
{
    timer_stop(&dial->timeout);
    list_remove(&dial->waiter.link);
    if (dial->connecting)
        origin_link_close(dial->connecting);
    dial->connecting = NULL;
}
