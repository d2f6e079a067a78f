/*
 * Servers start at once, while the checker reads the whole store. Control starts after the verdict, so that the workers
 * are never told of entries that are not there. A store found damaged is discarded, and everything starts afresh.
 */
#include "process/supervisor.h"

#include "base/log.h"
#include "base/random.h"
#include "handover/channel.h"
#include "handover/estate.h"
#include "handover/herald.h"
#include "handover/links.h"
#include "process/cues.h"
#include "process/farewell.h"
#include "process/overflows.h"
#include "process/roles.h"
#include "process/supervision.h"
#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void leave_supervisor(const struct child *child)
{
    struct supervisor *supervisor = CONTAINER_OF(child->children, struct supervisor, children);
    close(supervisor->signals.fd);
    if (supervisor->tenure == TAKING_OVER)
        close(supervisor->predecessor.fd);
    incumbent_leave(&supervisor->incumbent);
    herald_leave();
    cues_keep(child->role == ROLE_CONTROL || child->role == ROLE_SERVER);
    loop_destroy(supervisor->loop);
}

static void fail(struct supervisor *supervisor)
{
    children_end_all(&supervisor->children);
    supervisor->is_done = true;
    supervisor->exit_status = EXIT_FAILURE;
}

void supervisor_stop(struct supervisor *supervisor)
{
    if (supervisor->is_done)
        return;
    log_info("stopping");
    incumbent_dismiss(&supervisor->incumbent, SIGTERM);
    retirement_cut_lifeline(supervisor);
    children_dismiss(&supervisor->children);
    supervisor->is_done = true;
}

static void start_afresh(struct supervisor *supervisor)
{
    supervisor->store_is_checked = false;
    incumbent_dismiss(&supervisor->incumbent, SIGKILL);
    children_end_all(&supervisor->children);
    if (supervisor->store_was_discarded) {
        log_error("even a new store in %s is damaged", supervisor->config->store);
        fail(supervisor);
        return;
    }
    log_error("the store is damaged: starting with an empty one, which the workers will fill");
    supervisor->store_was_discarded = true;
    if (store_discard(supervisor->config->store))
        children_start(&supervisor->children, ROLE_PREPARER);
    else
        fail(supervisor);
}

void supervisor_start_serving(struct supervisor *supervisor)
{
    size_t cores = supervisor->stage.sockets.usable_cores;
    struct children *children = &supervisor->children;
    for (struct child *child = children->items; child < children->items + children->count; child++)
        if (child->role > ROLE_CONTROL && child->core < cores)
            child_start(child);
    if (supervisor->tenure == TAKING_OVER)
        return;
    log_info("serving on %zu core%s", cores, cores == 1 ? "" : "s");
    if (!supervisor->has_served)
        retirement_expect_successors(supervisor);
    supervisor->has_served = true;
}

void supervisor_take_office(struct supervisor *supervisor)
{
    struct stage *stage = &supervisor->stage;
    if (supervisor->tenure == TAKING_OVER)
        sockets_settle(supervisor->config, &stage->sockets);
    supervisor->tenure = IN_OFFICE;
    overflows_watch(supervisor->loop, supervisor->config, &stage->sockets, stage->shared.socket_drops);
    packet_path_attach(&stage->shared.packets, supervisor->loop);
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
    if (supervisor->tenure == TAKING_OVER) {
        takeover_on_child_end(supervisor, child, status);
    } else if (supervisor->tenure == DRAINING) {
        retirement_on_child_end(supervisor, child);
    } else if (child->role == ROLE_PREPARER && status == 0) {
        supervisor_start_serving(supervisor);
        children_start(&supervisor->children, ROLE_CHECKER);
    } else if (child->role == ROLE_CHECKER && status == 0) {
        supervisor->store_was_discarded = false;
        supervisor->store_is_checked = true;
        if (supervisor->tenure == IN_OFFICE)
            children_start(&supervisor->children, ROLE_CONTROL);
    } else if (child->role < ROLE_CONTROL && suggests_damage(status)) {
        start_afresh(supervisor);
    } else if (child->role == ROLE_PREPARER && !supervisor->has_served) {
        fail(supervisor);
    } else if (child->role == ROLE_VETTER && WIFSIGNALED(status)) {
        /* An entry did this, and control is waiting to hear so. */
        child_restart_soon(child);
    } else {
        child_restart_later(child);
        if (suggests_damage(status))
            children_start(&supervisor->children, ROLE_CHECKER);
    }
}

static void collect_children(struct supervisor *supervisor)
{
    int status;
    for (struct child *child; (child = children_collect(&supervisor->children, &status));)
        on_child_end(supervisor, child, status);
}

static void on_signal(struct watch *watch, uint32_t events)
{
    (void)events;
    struct supervisor *supervisor = CONTAINER_OF(watch, struct supervisor, signals);
    struct signalfd_siginfo signal;
    if (read(watch->fd, &signal, sizeof signal) != sizeof signal)
        return;
    if (signal.ssi_signo == SIGCHLD)
        collect_children(supervisor);
    else
        supervisor_stop(supervisor);
}

static void on_cue(struct watch *watch, uint32_t events)
{
    (void)events;
    struct supervisor *supervisor = CONTAINER_OF(watch, struct supervisor, cues);
    /* One that has just died must keep a successor from taking over. */
    collect_children(supervisor);
    struct cue_message message;
    struct child *child = cues_take(&message) ? children_find(&supervisor->children, message.pid) : NULL;
    if (!child)
        return;
    if (supervisor->tenure == DRAINING) {
        if (message.cue == CUE_CACHE_LEFT)
            retirement_on_cache_left(supervisor, child);
    } else if (supervisor->tenure == TAKING_OVER) {
        takeover_on_ready(supervisor, child);
    } else if (!supervisor->config->takes_over && child->role == ROLE_SERVER &&
               ++supervisor->ready_servers == supervisor->config->cores) {
        herald_ready();
    }
}

static bool watch_children(struct supervisor *supervisor)
{
    signal(SIGCHLD, SIG_DFL);
    signal(SIGHUP, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    supervisor->signals = (struct watch){signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC), on_signal};
    sigaddset(&signals, SIGNAL_TO_DRAIN); /* So that it waits in a server that has only just been forked. */
    sigprocmask(SIG_BLOCK, &signals, NULL);
    supervisor->cues = (struct watch){cues_open(), on_cue};
    if ((supervisor->loop = loop_create()) && loop_add(supervisor->loop, &supervisor->signals, EPOLLIN) &&
        loop_add(supervisor->loop, &supervisor->cues, EPOLLIN))
        return true;
    log_error("cannot watch for signals: %s", strerror(errno));
    return false;
}

/* A successor shares the lock, so no third edge can start until the last of them has ended. */
static bool lock_store(struct stage *stage)
{
    const char *path = stage->config->store;
    int directory = estate_claim("store", NULL);
    if (directory < 0 && (mkdir(path, 0700) == 0 || errno == EEXIST))
        directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    stage->store_directory = directory;
    if (estate_hold("store", directory, SHARER_NONE, 0) && flock(directory, LOCK_EX | LOCK_NB) == 0)
        return true;
    log_error("cannot use %s as the store: %s", path,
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

static bool set_stage(struct stage *stage)
{
    const struct config *config = stage->config;
    if (!lock_store(stage) || !sockets_open(config, &stage->sockets))
        return false;
    if ((config->https.count || config->spectrum.count) && !(stage->roots = public_roots_load(config->origin_roots)))
        return false;
    return shared_create(config, stage->store_directory, &stage->shared) && links_claim(&stage->shared.packets);
}

static void leave_office(struct supervisor *supervisor)
{
    channel_unlink(supervisor->stage.store_directory);
    retirement_cut_lifeline(supervisor);
    if (retirement_await_others(supervisor))
        spent_save(supervisor->stage.shared.spent, supervisor->stage.store_directory, time(NULL));
}

int supervise(const struct config *config)
{
    static struct supervisor supervisor;
    supervisor.config = supervisor.stage.config = config;
    supervisor.tenure = IN_OFFICE;
    log_identify(config->name, config->takes_over ? "successor" : "supervisor");
    if (config->detaches)
        herald_detach();
    raise_descriptor_limit();
    random_use_kernel();
    if (!watch_children(&supervisor) || (config->takes_over && !takeover_begin(&supervisor)))
        return EXIT_FAILURE;

    supervisor.children.stage = &supervisor.stage;
    supervisor.children.loop = supervisor.loop;
    supervisor.children.leave_supervisor = leave_supervisor;
    if (!set_stage(&supervisor.stage) || !children_prepare(&supervisor.children) || !retirement_prepare(&supervisor))
        return EXIT_FAILURE;
    estate_close_unclaimed();
    if (!config->takes_over)
        supervisor_take_office(&supervisor);
    children_start(&supervisor.children, ROLE_PREPARER);
    while (!supervisor.is_done)
        loop_turn(supervisor.loop);
    children_end_all(&supervisor.children);
    if (supervisor.tenure == IN_OFFICE || supervisor.tenure == YIELDING)
        leave_office(&supervisor);
    return supervisor.exit_status;
}
