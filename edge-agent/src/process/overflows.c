#include "process/overflows.h"

#include "base/log.h"

#include <inttypes.h>
#include <linux/sock_diag.h>

enum {
    COUNT_EVERY_MS = 250,
    LOG_EVERY_MS = 60000,
};

struct overflows {
    struct timer timer;
    struct loop *loop;
    const struct config *config;
    const struct sockets *sockets;
    _Atomic uint64_t *published;
    uint64_t total;
    uint64_t logged;
    uint64_t quiet_until;
    uint32_t inherited; /* What the sockets had dropped under earlier edges. */
};

static struct overflows watched;

/* The kernel's counts have 32 bits, so only this sum's differences mean anything. */
static uint32_t sum_drops(const struct overflows *overflows)
{
    uint32_t sum = 0;
    for (size_t core = 0; core < overflows->config->cores; core++) {
        for (size_t i = 0; i < overflows->sockets->servers[core].shares * overflows->config->dns.count; i++) {
            uint32_t memory[SK_MEMINFO_VARS] = {0};
            socklen_t size = sizeof memory;
            getsockopt(overflows->sockets->servers[core].dns_udp[i], SOL_SOCKET, SO_MEMINFO, memory, &size);
            sum += memory[SK_MEMINFO_DROPS];
        }
    }
    return sum;
}

static void on_timer(struct timer *timer)
{
    struct overflows *overflows = CONTAINER_OF(timer, struct overflows, timer);
    overflows->total += (uint32_t)(sum_drops(overflows) - overflows->inherited - overflows->total);
    *overflows->published = overflows->total;
    uint64_t now = loop_now(overflows->loop);
    if (overflows->total > overflows->logged && now >= overflows->quiet_until) {
        log_warning("the kernel dropped %" PRIu64 " datagrams at the DNS sockets: see --udp-buffer, and run doctor",
                    overflows->total - overflows->logged);
        overflows->logged = overflows->total;
        overflows->quiet_until = now + LOG_EVERY_MS;
    }
    timer_start(overflows->loop, timer, COUNT_EVERY_MS);
}

void overflows_watch(struct loop *loop, const struct config *config, const struct sockets *sockets,
                     _Atomic uint64_t *total)
{
    watched = (struct overflows){
        .timer.on_expiry = on_timer, .loop = loop, .config = config, .sockets = sockets, .published = total};
    watched.inherited = sum_drops(&watched);
    if (config->dns.count)
        timer_start(loop, &watched.timer, COUNT_EVERY_MS);
}

void overflows_stop(void)
{
    timer_stop(&watched.timer);
}
