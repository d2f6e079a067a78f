#include "base/loop.h"

#include "base/clock.h"

#include "base/bytes.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

/* Timers hang in a wheel with one slot for each tick. One that is more than a lap away is passed over until then. */
enum {
    BATCH_SIZE = 256,
    TICK_MS = 16,
    WHEEL_SLOTS = 4096,
};

struct loop {
    int epoll;
    uint64_t now;
    uint64_t now_us;
    uint64_t busy_us;
    uint64_t busy_until_us; /* 0 while the loop may sleep. */
    struct epoll_event batch[BATCH_SIZE];
    int delivered;
    int batch_size;
    struct list due;
    uint64_t next_tick; /* No slot needs a look before this tick. */
    struct list wheel[WHEEL_SLOTS];
};

struct loop *loop_create(void)
{
    struct loop *loop = calloc(1, sizeof *loop);
    if (!loop)
        return NULL;
    loop->epoll = epoll_create1(EPOLL_CLOEXEC);
    if (loop->epoll < 0) {
        free(loop);
        return NULL;
    }
    loop->now_us = clock_monotonic_microseconds();
    loop->now = loop->now_us / 1000;
    loop->next_tick = loop->now / TICK_MS + WHEEL_SLOTS;
    list_init(&loop->due);
    for (size_t slot = 0; slot < WHEEL_SLOTS; slot++)
        list_init(&loop->wheel[slot]);
    return loop;
}

void loop_destroy(struct loop *loop)
{
    close(loop->epoll);
    free(loop);
}

uint64_t loop_now(const struct loop *loop)
{
    return loop->now;
}

uint64_t loop_microseconds(const struct loop *loop)
{
    return loop->now_us;
}

static bool control(struct loop *loop, int operation, struct watch *watch, uint32_t events)
{
    struct epoll_event event = {.events = events, .data.ptr = watch};
    return epoll_ctl(loop->epoll, operation, watch->fd, &event) == 0;
}

bool loop_add(struct loop *loop, struct watch *watch, uint32_t events)
{
    return control(loop, EPOLL_CTL_ADD, watch, events);
}

bool loop_modify(struct loop *loop, struct watch *watch, uint32_t events)
{
    return control(loop, EPOLL_CTL_MOD, watch, events);
}

static void forget_undelivered(struct loop *loop, const struct watch *watch)
{
    for (int i = loop->delivered; i < loop->batch_size; i++)
        if (loop->batch[i].data.ptr == watch)
            loop->batch[i].data.ptr = NULL;
}

void loop_remove(struct loop *loop, struct watch *watch)
{
    control(loop, EPOLL_CTL_DEL, watch, 0);
    forget_undelivered(loop, watch);
}

void loop_close(struct loop *loop, struct watch *watch)
{
    close(watch->fd);
    watch->fd = -1;
    forget_undelivered(loop, watch);
}

void timer_start(struct loop *loop, struct timer *timer, uint64_t delay_ms)
{
    timer_stop(timer);
    timer->deadline = loop->now + delay_ms;
    if (!delay_ms) {
        list_append(&loop->due, &timer->link);
        return;
    }
    uint64_t tick = (timer->deadline + TICK_MS - 1) / TICK_MS;
    list_append(&loop->wheel[tick % WHEEL_SLOTS], &timer->link);
    if (tick < loop->next_tick)
        loop->next_tick = tick;
}

static void collect_due_timers(struct loop *loop)
{
    uint64_t present = loop->now / TICK_MS;
    if (loop->next_tick > present)
        return;
    for (; loop->next_tick <= present; loop->next_tick++) {
        struct list *slot = &loop->wheel[loop->next_tick % WHEEL_SLOTS];
        for (struct list *link = slot->next, *next; link != slot; link = next) {
            next = link->next;
            if (CONTAINER_OF(link, struct timer, link)->deadline <= loop->now) {
                list_remove(link);
                list_append(&loop->due, link);
            }
        }
    }
    while (loop->next_tick < present + WHEEL_SLOTS && list_is_empty(&loop->wheel[loop->next_tick % WHEEL_SLOTS]))
        loop->next_tick++;
}

static void run_due_timers(struct loop *loop)
{
    /* A timer that restarts itself without delay lands behind the marker, so it cannot starve the sockets. */
    struct list marker;
    list_append(&loop->due, &marker);
    for (struct list *link; (link = list_take_first(&loop->due)) != &marker;) {
        struct timer *timer = CONTAINER_OF(link, struct timer, link);
        timer->on_expiry(timer);
    }
}

void loop_poll_busily(struct loop *loop, uint64_t microseconds)
{
    loop->busy_us = microseconds;
}

static void keep_busy(struct loop *loop, uint64_t now_us)
{
    if (loop->batch_size > 0)
        loop->busy_until_us = now_us + loop->busy_us;
    else if (now_us >= loop->busy_until_us)
        loop->busy_until_us = 0;
    else
        sched_yield(); /* What the loop waits for may need this CPU, as a server's keyholder does. */
}

void loop_turn(struct loop *loop)
{
    bool may_sleep = list_is_empty(&loop->due) && !loop->busy_until_us;
    int timeout = may_sleep ? (int)(loop->next_tick * TICK_MS - loop->now) : 0;
    loop->batch_size = epoll_wait(loop->epoll, loop->batch, BATCH_SIZE, timeout);
    loop->now_us = clock_monotonic_microseconds();
    loop->now = loop->now_us / 1000;
    if (loop->busy_us)
        keep_busy(loop, loop->now_us);
    for (loop->delivered = 0; loop->delivered < loop->batch_size;) {
        const struct epoll_event *event = &loop->batch[loop->delivered++];
        struct watch *watch = event->data.ptr;
        if (watch)
            watch->on_ready(watch, event->events);
    }
    collect_due_timers(loop);
    run_due_timers(loop);
}
