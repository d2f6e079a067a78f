#include "balancing/checks.h"

#include <stdlib.h>
#include <time.h>

enum {
    TICK_MS = 50,
    STARTS_FOR_ONE = 16, /* In a tick. */
    STARTS_FOR_ALL = 128,
    UNDER_WAY_FOR_ONE = 256,
    UNDER_WAY_FOR_ALL = 4096,
    BUSY_PAUSE_MS = 1000,
};

struct attempt {
    struct probe probe;
    struct origin_watch *watch;
};

static void on_tick(struct timer *timer);

static void enqueue(struct origin_watch *watch)
{
    struct check_queue *queue = watch->queue;
    struct check_schedule *schedule = queue->schedule;
    list_append(&queue->due, &watch->among_due);
    if (!queue->among_waiting.next)
        list_append(&schedule->waiting, &queue->among_waiting);
    schedule->tick.on_expiry = on_tick;
    if (!timer_is_running(&schedule->tick))
        timer_start(schedule->proxy->loop, &schedule->tick, 0);
}

static void dequeue(struct origin_watch *watch)
{
    list_remove(&watch->among_due);
    if (list_is_empty(&watch->queue->due))
        list_remove(&watch->queue->among_waiting);
}

static void on_rested(struct timer *timer)
{
    enqueue(CONTAINER_OF(timer, struct origin_watch, rest));
}

static void rest(struct origin_watch *watch, uint64_t duration_ms)
{
    watch->rest.on_expiry = on_rested;
    timer_start(watch->queue->schedule->proxy->loop, &watch->rest, duration_ms);
}

static void drop_attempt(struct origin_watch *watch)
{
    if (!watch->attempt)
        return;
    probe_clear(&watch->attempt->probe);
    free(watch->attempt);
    watch->attempt = NULL;
    watch->queue->under_way--;
    watch->queue->schedule->under_way--;
}

static void record(struct origin_watch *watch, const Selvedge__Monitor *monitor, struct check_result result)
{
    enum finding_state found = result.fault ? FINDING_UNHEALTHY : FINDING_HEALTHY;
    enum finding_state held = finding_of(watch->origin->key).state;
    watch->dissents = held && found != held ? watch->dissents + 1 : 0;
    if (!held || watch->dissents >= (result.fault ? monitor->consecutive_down : monitor->consecutive_up)) {
        held = found;
        watch->dissents = 0;
    }
    finding_keep(watch->origin->key, &(struct finding){held, result, (uint64_t)time(NULL)});
}

static void on_probe_end(struct probe *probe)
{
    struct origin_watch *watch = CONTAINER_OF(probe, struct attempt, probe)->watch;
    const Selvedge__Monitor *monitor = probe->monitor;
    /* The edge's own want of memory or descriptors says nothing about the origin. */
    if (probe->result.failure == FAILURE_EDGE_BUSY) {
        rest(watch, BUSY_PAUSE_MS);
    } else if (probe->result.fault && watch->retries < monitor->retries) {
        watch->retries++;
        enqueue(watch);
    } else {
        watch->retries = 0;
        record(watch, monitor, probe->result);
        rest(watch, monitor->interval_ms);
    }
    drop_attempt(watch);
}

static void start_attempt(struct origin_watch *watch, const struct store_view *view)
{
    struct check_queue *queue = watch->queue;
    dequeue(watch);
    if ((watch->attempt = calloc(1, sizeof *watch->attempt))) {
        queue->under_way++;
        queue->schedule->under_way++;
        watch->attempt->watch = watch;
        struct probe *probe = &watch->attempt->probe;
        probe->proxy = queue->schedule->proxy;
        probe->on_end = on_probe_end;
        if (probe_begin(probe, view, queue->organization_id, &watch->pool->pool, watch->origin))
            return;
    }
    drop_attempt(watch);
    rest(watch, BUSY_PAUSE_MS);
}

/* Returns how many it has started. */
static size_t serve(struct check_queue *queue, const struct store_view *view)
{
    size_t count = 0;
    for (; count < STARTS_FOR_ONE && !list_is_empty(&queue->due) && queue->under_way < UNDER_WAY_FOR_ONE; count++)
        start_attempt(CONTAINER_OF(queue->due.next, struct origin_watch, among_due), view);
    return count;
}

/* It comes once more after the last start, so that the next one cannot follow sooner than a tick. */
static void on_tick(struct timer *timer)
{
    struct check_schedule *schedule = CONTAINER_OF(timer, struct check_schedule, tick);
    if (list_is_empty(&schedule->waiting))
        return;
    timer_start(schedule->proxy->loop, timer, TICK_MS);
    const struct store_view *view = store_view_begin(schedule->proxy->store);
    if (!view)
        return;
    const struct list *last = schedule->waiting.previous;
    struct list *link = NULL;
    for (size_t count = 0; link != last && count + STARTS_FOR_ONE <= STARTS_FOR_ALL &&
                           schedule->under_way + STARTS_FOR_ONE <= UNDER_WAY_FOR_ALL;) {
        link = list_take_first(&schedule->waiting);
        list_append(&schedule->waiting, link);
        count += serve(CONTAINER_OF(link, struct check_queue, among_waiting), view);
    }
    store_view_end(schedule->proxy->store);
}

static void halt(struct origin_watch *watch)
{
    timer_stop(&watch->rest);
    dequeue(watch);
    drop_attempt(watch);
    watch->retries = watch->dissents = 0;
}

void watch_follow(struct origin_watch *watch, struct held_pool *pool, const struct pool_origin *origin)
{
    bool is_same = watch->pool && bytes_equal(watch->pool->pool.monitor, pool->pool.monitor) &&
                   bytes_equal(watch->origin->host, origin->host);
    pool->cached.references++;
    if (watch->pool)
        cached_release(&watch->pool->cached);
    watch->pool = pool;
    watch->origin = origin;
    if (!is_same) {
        halt(watch);
        enqueue(watch);
    }
}

void watch_end(struct origin_watch *watch)
{
    halt(watch);
    finding_forget(watch->origin->key);
    cached_release(&watch->pool->cached);
}
