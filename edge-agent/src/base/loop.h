/*
 * One process's event loop: sockets by epoll, and timers.
 *
 * Watches and timers live inside their owners, which callbacks find with CONTAINER_OF. Any callback may remove any
 * watch or stop any timer, and then free its owner: no event is delivered afterwards.
 */
#pragma once

#include "base/list.h"

#include <stdint.h>
#include <sys/epoll.h>

struct loop;

struct watch {
    int fd;
    void (*on_ready)(struct watch *watch, uint32_t events);
};

/* Zero it and set `on_expiry`. The rest belongs to the loop. */
struct timer {
    void (*on_expiry)(struct timer *timer);
    uint64_t deadline;
    struct list link;
};

/* NULL on failure, with errno set. */
struct loop *loop_create(void);
void loop_destroy(struct loop *loop);

/* Waits for one batch of events, delivers it, and then runs the timers that are due. */
void loop_turn(struct loop *loop);

/* After each batch of events, the loop asks for more without sleeping until this long has passed without any. */
void loop_poll_busily(struct loop *loop, uint64_t microseconds);

/* Milliseconds on the monotonic clock, read once for each batch. */
uint64_t loop_now(const struct loop *loop);
uint64_t loop_microseconds(const struct loop *loop);

/* `events` are epoll's, EPOLLET included. These fail with errno set. */
bool loop_add(struct loop *loop, struct watch *watch, uint32_t events);
bool loop_modify(struct loop *loop, struct watch *watch, uint32_t events);

/* Stops watching, and leaves the socket open. */
void loop_remove(struct loop *loop, struct watch *watch);

/* Stops watching, closes the socket and sets `fd` to -1, in one system call. The socket must have no duplicate. */
void loop_close(struct loop *loop, struct watch *watch);

/*
 * Starts or restarts a timer, in constant time. It fires once, never early and up to 16 ms late. With no delay it fires
 * right after the present batch of events.
 */
void timer_start(struct loop *loop, struct timer *timer, uint64_t delay_ms);

static inline void timer_stop(struct timer *timer)
{
    list_remove(&timer->link);
}

static inline bool timer_is_running(const struct timer *timer)
{
    return timer->link.next != NULL;
}
