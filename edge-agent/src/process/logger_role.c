#include "process/logger_role.h"

#include "access_log/logger.h"
#include "base/log.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

/* It looks for itself, since waking it would cost a server a system call. */
enum {
    INTERVAL_MS = 50
};

struct role {
    struct loop *loop;
    struct watch stop;
    struct timer turn;
    struct logger logger;
};

static void on_turn(struct timer *timer)
{
    struct role *role = CONTAINER_OF(timer, struct role, turn);
    timer_start(role->loop, timer, INTERVAL_MS);
    logger_drain(&role->logger);
}

static void on_stop(struct watch *watch, uint32_t events)
{
    (void)events;
    logger_drain(&CONTAINER_OF(watch, struct role, stop)->logger);
    _exit(EXIT_SUCCESS);
}

int run_logger(const struct config *config, const struct shared *shared)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    close_inherited_files();
    static struct role role;
    role.logger.file = (struct log_file){&config->access_log, shared->log_directory, -1};
    role.logger.journals = shared->journals;
    role.logger.cores = config->cores;
    role.stop = (struct watch){signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC), on_stop};
    role.turn.on_expiry = on_turn;
    if (!(role.loop = loop_create()) || !loop_add(role.loop, &role.stop, EPOLLIN)) {
        log_error("cannot start: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    tzset(); /* The first date would otherwise have libc open a file. */
    if (!sandbox_enter_folder(SANDBOX_LOGGER, config->account, shared->log_directory))
        return EXIT_FAILURE;
    timer_start(role.loop, &role.turn, 0);
    for (;;)
        loop_turn(role.loop);
}
