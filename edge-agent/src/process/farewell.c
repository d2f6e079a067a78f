#include "process/farewell.h"

#include "base/bytes.h"
#include "base/listener.h"
#include "dns/tcp.h"
#include "dns/udp.h"
#include "process/cues.h"
#include "spectrum/service.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PAUSE_NS = 10 * 1000 * 1000,
    MAX_PAUSES = 100,
    REVIEW_MS = 50,
    SHORTEST_DRAIN_MS = 1000, /* For replies by UDP, which wait for a signature or for an origin. */
};

struct farewell {
    struct watch signal;
    struct loop *loop;
    struct http_service *service;
    struct timer review;
    uint64_t may_exit_at;
    bool has_left_cache;
};

static sigset_t only(int signal)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal);
    return set;
}

static _Noreturn void leave(const struct farewell *farewell)
{
    if (farewell->service)
        http_service_dismiss_visitors(farewell->service);
    _exit(EXIT_SUCCESS);
}

static void on_review(struct timer *timer)
{
    struct farewell *farewell = CONTAINER_OF(timer, struct farewell, review);
    struct http_service *service = farewell->service;
    /* A later edge may want an address that the one in office lacks, and could not bind it. */
    dns_udp_close_unused(farewell->loop);
    spectrum_close_unused(farewell->loop);
    if (!farewell->has_left_cache && (!service || http_service_leave_cache(service))) {
        farewell->has_left_cache = true;
        cue_give(CUE_CACHE_LEFT);
    }
    if (loop_now(farewell->loop) >= farewell->may_exit_at && dns_tcp_is_idle() &&
        (!service || http_service_is_idle(service)))
        leave(farewell);
    timer_start(farewell->loop, timer, REVIEW_MS);
}

static void drain(struct farewell *farewell)
{
    listeners_close_all();
    dns_udp_stop(farewell->loop);
    if (farewell->service)
        http_service_drain(farewell->service);
    farewell->may_exit_at = loop_now(farewell->loop) + SHORTEST_DRAIN_MS;
    timer_start(farewell->loop, &farewell->review, 0);
}

static void on_signal(struct watch *watch, uint32_t events)
{
    (void)events;
    struct farewell *farewell = CONTAINER_OF(watch, struct farewell, signal);
    struct signalfd_siginfo signal;
    if (read(watch->fd, &signal, sizeof signal) != sizeof signal)
        return;
    if (signal.ssi_signo == SIGTERM)
        leave(farewell);
    drain(farewell);
}

bool farewell_prepare(struct loop *loop, struct http_service *service)
{
    static struct farewell farewell;
    sigset_t signals = only(SIGTERM);
    sigaddset(&signals, SIGNAL_TO_DRAIN);
    farewell = (struct farewell){
        .signal = {signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC), on_signal},
        .loop = loop,
        .service = service,
        .review.on_expiry = on_review,
    };
    return loop_add(loop, &farewell.signal, EPOLLIN) && sigprocmask(SIG_BLOCK, &signals, NULL) == 0;
}

static bool is_running(pid_t pid)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && !info.si_pid;
}

void farewell_await(const pid_t *servers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        kill(servers[i], SIGTERM);
    sigset_t ended = only(SIGCHLD);
    for (size_t i = 0, pauses = 0; i < count; i++)
        while (is_running(servers[i]) && pauses < MAX_PAUSES)
            pauses += sigtimedwait(&ended, NULL, &(struct timespec){.tv_nsec = PAUSE_NS}) < 0;
}
