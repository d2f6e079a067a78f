#include "process/cache_role.h"

#include "base/log.h"
#include "cache/storage/disk.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

struct stop {
    struct watch signal;
    struct cache_disk *disk;
};

static void on_stop(struct watch *watch, uint32_t events)
{
    (void)events;
    cache_disk_flush(CONTAINER_OF(watch, struct stop, signal)->disk);
    _exit(EXIT_SUCCESS);
}

int run_cache(const struct config *config, const struct cache_region *region)
{
    close_inherited_files();
    if (config->takes_over)
        cache_disk_await(region, config->cache_directory);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    struct stop stop = {.signal = {signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC), on_stop}};
    struct loop *loop = loop_create();
    if (!loop || !loop_add(loop, &stop.signal, EPOLLIN)) {
        log_error("cannot start: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    if (!(stop.disk = cache_disk_open(region, loop, config->cache_directory)) ||
        !sandbox_enter(SANDBOX_CACHE, config->account) || !cache_disk_start(stop.disk))
        return EXIT_FAILURE;
    sigprocmask(SIG_BLOCK, &signals, NULL);
    for (;;)
        loop_turn(loop);
}
