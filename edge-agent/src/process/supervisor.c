/*
 * Servers start at once, while the checker reads the whole store. Control starts after the verdict, so that the workers
 * are never told of entries that are not there. A store found damaged is discarded, and everything starts afresh.
 */
#include "process/supervisor.h"

#include "base/log.h"
#include "base/loop.h"
#include "base/random.h"
#include "process/cache_role.h"
#include "process/farewell.h"
#include "process/logger_role.h"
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

enum {
    FIRST_BACK_OFF_MS = 50,
    LONGEST_BACK_OFF_MS = 5000,
    STEADY_AFTER_MS = 10000,
};

enum role {
    PREPARER,
    CHECKER,
    CONTROL,
    VETTER,
    CACHE,
    PROBER,
    LOGGER,
    SERVER, /* The first of them, as an index into `children`. Their keyholders follow the last. */
};

struct child {
    struct supervisor *supervisor;
    char name[16];
    pid_t pid; /* 0 unless it is running. */
    uint64_t started_at;
    uint64_t back_off;
    struct timer restart;
    struct watch alarm; /* Of a keyholder. */
};

struct supervisor {
    const struct config *config;
    struct sockets sockets;
    struct public_roots *roots;
    struct store_pins pins;
    struct shared shared;
    struct loop *loop;
    struct watch signals;
    int store_lock;
    bool store_was_discarded; /* And has not passed a check since. */
    bool has_served;
    bool is_done;
    int exit_status;
    struct child children[SERVER + 2 * MAX_CORES];
};

static size_t first_keyholder(const struct supervisor *supervisor)
{
    return SERVER + supervisor->config->cores;
}

static size_t child_count(const struct supervisor *supervisor)
{
    return first_keyholder(supervisor) + supervisor->config->cores;
}

static size_t core_of(const struct supervisor *supervisor, size_t index)
{
    return (index - SERVER) % supervisor->config->cores;
}

static enum sharer sharer_of(const struct supervisor *supervisor, size_t index)
{
    if (index == CONTROL)
        return SHARER_CONTROL;
    if (index == CACHE)
        return SHARER_CACHE;
    if (index == VETTER)
        return SHARER_VETTER;
    if (index == PROBER)
        return SHARER_PROBER;
    if (index == LOGGER)
        return SHARER_LOGGER;
    if (index >= first_keyholder(supervisor))
        return SHARER_KEYHOLDER;
    return index >= SERVER ? SHARER_SERVER : SHARER_NONE;
}

static int run_child(struct supervisor *supervisor, size_t index)
{
    const struct config *config = supervisor->config;
    struct kept_sockets kept = {.control = index == CONTROL};
    if (index >= first_keyholder(supervisor))
        kept.keyholder = &supervisor->sockets.servers[core_of(supervisor, index)];
    else if (index >= SERVER)
        kept.server = &supervisor->sockets.servers[core_of(supervisor, index)];
    log_identify(config->name, supervisor->children[index].name);
    prctl(PR_SET_NAME, supervisor->children[index].name);
    sockets_close_others(config, &supervisor->sockets, kept);
    shared_keep(&supervisor->shared, sharer_of(supervisor, index));
    close(supervisor->signals.fd);
    close(supervisor->store_lock);
    loop_destroy(supervisor->loop);

    /* Ctrl-C reaches the whole group, but ending the children is the supervisor's business. */
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGINT);
    sigprocmask(SIG_SETMASK, &blocked, NULL);

    switch (index) {
    case PREPARER:
        return run_preparer(config);
    case CHECKER:
        return run_checker(config);
    case CONTROL:
        return run_control(config, supervisor->sockets.control, &supervisor->pins, &supervisor->shared);
    case VETTER:
        return run_vetter(config, &supervisor->shared.vetter);
    case PROBER:
        return run_prober(config, supervisor->roots, &supervisor->pins.items[config->cores]);
    case CACHE:
        return run_cache(config, supervisor->shared.cache);
    case LOGGER:
        return run_logger(config, &supervisor->shared);
    default:
        if (kept.keyholder)
            return run_keyholder(config, core_of(supervisor, index), kept.keyholder->line.keyholder_end);
        return run_server(config, core_of(supervisor, index), kept.server, supervisor->roots, &supervisor->shared,
                          &supervisor->pins.items[core_of(supervisor, index)]);
    }
}

/* A child that has been steady comes back at once. One that keeps dying waits twice as long each time. */
static void restart_later(struct child *child)
{
    struct loop *loop = child->supervisor->loop;
    if (loop_now(loop) - child->started_at >= STEADY_AFTER_MS)
        child->back_off = 0;
    timer_start(loop, &child->restart, child->back_off);
    child->back_off = child->back_off ? 2 * child->back_off : FIRST_BACK_OFF_MS;
    if (child->back_off > LONGEST_BACK_OFF_MS)
        child->back_off = LONGEST_BACK_OFF_MS;
}

static void ensure_started(struct child *child)
{
    if (child->pid || timer_is_running(&child->restart))
        return;
    struct supervisor *supervisor = child->supervisor;
    child->started_at = loop_now(supervisor->loop);
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid == 0)
        _exit(die_with_parent(parent) ? run_child(supervisor, (size_t)(child - supervisor->children)) : EXIT_FAILURE);
    if (pid > 0) {
        child->pid = pid;
        return;
    }
    log_error("cannot start %s: %s", child->name, strerror(errno));
    restart_later(child);
}

static void on_restart(struct timer *timer)
{
    ensure_started(CONTAINER_OF(timer, struct child, restart));
}

/* No child has anything that must be saved: what control has acknowledged is on disk. */
static void end_children(struct supervisor *supervisor)
{
    struct child *end = supervisor->children + child_count(supervisor);
    for (struct child *child = supervisor->children; child < end; child++)
        if (child->pid)
            kill(child->pid, SIGKILL);
    for (struct child *child = supervisor->children; child < end; child++) {
        if (child->pid)
            waitpid(child->pid, NULL, 0);
        child->pid = 0;
        timer_stop(&child->restart);
    }
}

static void finish(struct supervisor *supervisor, int exit_status)
{
    end_children(supervisor);
    supervisor->is_done = true;
    supervisor->exit_status = exit_status;
}

static void stop(struct supervisor *supervisor)
{
    log_info("stopping");
    pid_t leaving[MAX_CORES + 1];
    size_t count = 0;
    for (size_t index = SERVER; index < first_keyholder(supervisor); index++)
        if (supervisor->children[index].pid)
            leaving[count++] = supervisor->children[index].pid;
    if (supervisor->children[CACHE].pid)
        leaving[count++] = supervisor->children[CACHE].pid;
    farewell_await(leaving, count);
    if (supervisor->children[LOGGER].pid)
        farewell_await(&supervisor->children[LOGGER].pid, 1);
    finish(supervisor, EXIT_SUCCESS);
}

static void start_afresh(struct supervisor *supervisor)
{
    end_children(supervisor);
    if (supervisor->store_was_discarded) {
        log_error("even a new store in %s is damaged", supervisor->config->store);
        finish(supervisor, EXIT_FAILURE);
        return;
    }
    log_error("the store is damaged: starting with an empty one, which the workers will fill");
    supervisor->store_was_discarded = true;
    if (store_discard(supervisor->config->store))
        ensure_started(&supervisor->children[PREPARER]);
    else
        finish(supervisor, EXIT_FAILURE);
}

static bool is_needed(const struct config *config, size_t index)
{
    return (index != CACHE || config->cache.disk) && (index != LOGGER || config->access_log.directory);
}

static void on_prepared(struct supervisor *supervisor)
{
    for (size_t index = VETTER; index < child_count(supervisor); index++)
        if (is_needed(supervisor->config, index))
            ensure_started(&supervisor->children[index]);
    ensure_started(&supervisor->children[CHECKER]);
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

static void on_child_end(struct supervisor *supervisor, size_t index, int status)
{
    struct child *child = &supervisor->children[index];
    if (WIFSIGNALED(status))
        log_error("%s (pid %d) died: %s", child->name, child->pid, strsignal(WTERMSIG(status)));
    else if (index >= CONTROL)
        log_error("%s (pid %d) exited with status %d", child->name, child->pid, WEXITSTATUS(status));
    child->pid = 0;

    if (index == PREPARER && status == 0) {
        on_prepared(supervisor);
    } else if (index == CHECKER && status == 0) {
        supervisor->store_was_discarded = false;
        ensure_started(&supervisor->children[CONTROL]);
    } else if (index < CONTROL && suggests_damage(status)) {
        start_afresh(supervisor);
    } else if (index == PREPARER && !supervisor->has_served) {
        finish(supervisor, EXIT_FAILURE);
    } else if (index == VETTER && WIFSIGNALED(status)) {
        /* An entry did this, and control is waiting to hear so. */
        timer_start(supervisor->loop, &child->restart, FIRST_BACK_OFF_MS);
    } else {
        restart_later(child);
        if (suggests_damage(status))
            ensure_started(&supervisor->children[CHECKER]);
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
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        for (size_t index = 0; index < child_count(supervisor); index++)
            if (supervisor->children[index].pid == pid)
                on_child_end(supervisor, index, status);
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

/* The alarm is edge-triggered and never read, so a server that rings it can do no more than lose its own keyholder. */
static void on_alarm(struct watch *watch, uint32_t events)
{
    (void)events;
    const struct child *keyholder = CONTAINER_OF(watch, struct child, alarm);
    if (!keyholder->pid)
        return;
    log_error("%s (pid %d) does not answer: replacing it", keyholder->name, keyholder->pid);
    kill(keyholder->pid, SIGKILL);
}

static bool watch_alarms(struct supervisor *supervisor)
{
    for (size_t index = first_keyholder(supervisor); index < child_count(supervisor); index++) {
        struct watch *alarm = &supervisor->children[index].alarm;
        *alarm = (struct watch){supervisor->sockets.servers[core_of(supervisor, index)].line.alarm, on_alarm};
        if (!loop_add(supervisor->loop, alarm, EPOLLIN | EPOLLET)) {
            log_error("cannot watch the keyholders: %s", strerror(errno));
            return false;
        }
    }
    return true;
}

static bool lock_store(struct supervisor *supervisor)
{
    const char *directory = supervisor->config->store;
    if ((mkdir(directory, 0700) == 0 || errno == EEXIST) &&
        (supervisor->store_lock = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) >= 0 &&
        flock(supervisor->store_lock, LOCK_EX | LOCK_NB) == 0)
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

static void name_children(struct supervisor *supervisor)
{
    static const char *const names[] = {
        [PREPARER] = "preparer", [CHECKER] = "checker", [CONTROL] = "control", [VETTER] = "vetter",
        [CACHE] = "cache",       [PROBER] = "prober",   [LOGGER] = "logger"};
    for (size_t index = 0; index < child_count(supervisor); index++) {
        struct child *child = &supervisor->children[index];
        *child = (struct child){.supervisor = supervisor, .restart.on_expiry = on_restart};
        if (index < SERVER)
            snprintf(child->name, sizeof child->name, "%s", names[index]);
        else
            snprintf(child->name, sizeof child->name, "%s-%hu",
                     index < first_keyholder(supervisor) ? "server" : "keyholder",
                     (unsigned short)core_of(supervisor, index));
    }
}

int supervise(const struct config *config)
{
    static struct supervisor supervisor;
    supervisor.config = config;
    log_identify(config->name, "supervisor");
    raise_descriptor_limit();
    random_use_kernel();
    if (!watch_signals(&supervisor) || !lock_store(&supervisor) || !sockets_open(config, &supervisor.sockets))
        return EXIT_FAILURE;

    if ((config->https.count || config->spectrum.count) &&
        !(supervisor.roots = public_roots_load(config->origin_roots)))
        return EXIT_FAILURE;

    /* The last is the prober's. */
    if (!store_pins_create(&supervisor.pins, config->cores + 1)) {
        log_error("cannot share memory with the children: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    name_children(&supervisor);
    if (!watch_alarms(&supervisor) || !shared_create(config, supervisor.store_lock, &supervisor.shared))
        return EXIT_FAILURE;
    overflows_watch(supervisor.loop, config, &supervisor.sockets, supervisor.shared.socket_drops);
    packet_path_attach(&supervisor.shared.packets, supervisor.loop);
    ensure_started(&supervisor.children[PREPARER]);
    while (!supervisor.is_done)
        loop_turn(supervisor.loop);
    spent_save(supervisor.shared.spent, supervisor.store_lock, time(NULL));
    return supervisor.exit_status;
}
