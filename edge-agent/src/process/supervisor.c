/*
 * Servers start at once, while the checker reads the whole store. Control starts after the verdict, so that the workers
 * are never told of entries that are not there. A store found damaged is discarded, and everything starts afresh.
 */
#include "process/supervisor.h"

#include "base/log.h"
#include "base/loop.h"
#include "base/random.h"
#include "process/children.h"
#include "process/overflows.h"
#include "process/roles.h"
#include "store/pins.h"
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct supervisor {
    const struct config *config;
    struct stage stage;
    struct children children;
    struct loop *loop;
    struct watch signals;
    bool store_was_discarded; /* And has not passed a check since. */
    bool has_served;
    bool is_done;
    int exit_status;
};

static void leave_supervisor(const struct child *child)
{
    struct supervisor *supervisor = CONTAINER_OF(child->children, struct supervisor, children);
    close(supervisor->signals.fd);
    close(supervisor->stage.store_directory);
    loop_destroy(supervisor->loop);
}

static void finish(struct supervisor *supervisor, int exit_status)
{
    children_end_all(&supervisor->children);
    supervisor->is_done = true;
    supervisor->exit_status = exit_status;
}

static void stop(struct supervisor *supervisor)
{
    log_info("stopping");
    children_dismiss(&supervisor->children);
    finish(supervisor, EXIT_SUCCESS);
}

static void start_afresh(struct supervisor *supervisor)
{
    children_end_all(&supervisor->children);
    if (supervisor->store_was_discarded) {
        log_error("even a new store in %s is damaged", supervisor->config->store);
        finish(supervisor, EXIT_FAILURE);
        return;
    }
    log_error("the store is damaged: starting with an empty one, which the workers will fill");
    supervisor->store_was_discarded = true;
    if (store_discard(supervisor->config->store))
        children_start(&supervisor->children, ROLE_PREPARER);
    else
        finish(supervisor, EXIT_FAILURE);
}

static void on_prepared(struct supervisor *supervisor)
{
    for (enum role role = ROLE_CONTROL + 1; role < ROLE_COUNT; role++)
        children_start(&supervisor->children, role);
    children_start(&supervisor->children, ROLE_CHECKER);
    log_info("serving on %zu core%s", supervisor->config->cores, supervisor->config->cores == 1 ? "" : "s");
    supervisor->has_served = true;
}

/* A kill from outside, as by the kernel when memory runs out, says nothing about the store. */
static bool suggests_damage(int status)
{
    if (WIFEXITED(status))
        return WEXITSTATUS(status) == EXIT_DAMAGED_STORE;
    int signal = WTERMSIG(status);
    return signal == SIGBUS || signal == SIGSEGV || signal == SIGABRT || signal == SIGFPE;
}

static void on_child_end(struct supervisor *supervisor, struct child *child, int status)
{
    if (child->role == ROLE_PREPARER && status == 0) {
        on_prepared(supervisor);
    } else if (child->role == ROLE_CHECKER && status == 0) {
        supervisor->store_was_discarded = false;
        children_start(&supervisor->children, ROLE_CONTROL);
    } else if (child->role < ROLE_CONTROL && suggests_damage(status)) {
        start_afresh(supervisor);
    } else if (child->role == ROLE_PREPARER && !supervisor->has_served) {
        finish(supervisor, EXIT_FAILURE);
    } else if (child->role == ROLE_VETTER && WIFSIGNALED(status)) {
        /* An entry did this, and control is waiting to hear so. */
        child_restart_soon(child);
    } else {
        child_restart_later(child);
        if (suggests_damage(status))
            children_start(&supervisor->children, ROLE_CHECKER);
    }
}

static void on_signal(struct watch *watch, uint32_t events)
{
    (void)events;
    struct supervisor *supervisor = CONTAINER_OF(watch, struct supervisor, signals);
    struct signalfd_siginfo signal;
    if (read(watch->fd, &signal, sizeof signal) != sizeof signal)
        return;
    if (signal.ssi_signo != SIGCHLD) {
        stop(supervisor);
        return;
    }
    int status;
    for (struct child *child; (child = children_collect(&supervisor->children, &status));)
        on_child_end(supervisor, child, status);
}

static bool watch_signals(struct supervisor *supervisor)
{
    signal(SIGCHLD, SIG_DFL);
    signal(SIGHUP, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    sigset_t watched;
    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    sigaddset(&watched, SIGINT);
    sigaddset(&watched, SIGTERM);
    sigprocmask(SIG_BLOCK, &watched, NULL);
    supervisor->signals = (struct watch){signalfd(-1, &watched, SFD_NONBLOCK | SFD_CLOEXEC), on_signal};
    if ((supervisor->loop = loop_create()) && loop_add(supervisor->loop, &supervisor->signals, EPOLLIN))
        return true;
    log_error("cannot watch for signals: %s", strerror(errno));
    return false;
}

static bool lock_store(struct supervisor *supervisor)
{
    const char *directory = supervisor->config->store;
    if ((mkdir(directory, 0700) == 0 || errno == EEXIST) &&
        (supervisor->stage.store_directory = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) >= 0 &&
        flock(supervisor->stage.store_directory, LOCK_EX | LOCK_NB) == 0)
        return true;
    log_error("cannot use %s as the store: %s", directory,
              errno == EWOULDBLOCK ? "another edge is using it" : strerror(errno));
    return false;
}

static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

int supervise(const struct config *config)
{
    static struct supervisor supervisor;
    supervisor.config = supervisor.stage.config = config;
    log_identify(config->name, "supervisor");
    raise_descriptor_limit();
    random_use_kernel();
    if (!watch_signals(&supervisor) || !lock_store(&supervisor) || !sockets_open(config, &supervisor.stage.sockets))
        return EXIT_FAILURE;

    if ((config->https.count || config->spectrum.count) &&
        !(supervisor.stage.roots = public_roots_load(config->origin_roots)))
        return EXIT_FAILURE;

    /* The last is the prober's. */
    if (!store_pins_create(&supervisor.stage.pins, config->cores + 1)) {
        log_error("cannot share memory with the children: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    supervisor.children.stage = &supervisor.stage;
    supervisor.children.loop = supervisor.loop;
    supervisor.children.leave_supervisor = leave_supervisor;
    if (!children_prepare(&supervisor.children) ||
        !shared_create(config, supervisor.stage.store_directory, &supervisor.stage.shared))
        return EXIT_FAILURE;
    overflows_watch(supervisor.loop, config, &supervisor.stage.sockets, supervisor.stage.shared.socket_drops);
    packet_path_attach(&supervisor.stage.shared.packets, supervisor.loop);
    children_start(&supervisor.children, ROLE_PREPARER);
    while (!supervisor.is_done)
        loop_turn(supervisor.loop);
    spent_save(supervisor.stage.shared.spent, supervisor.stage.store_directory, time(NULL));
    return supervisor.exit_status;
}
