#include "process/children.h"

#include "base/log.h"
#include "process/crashes.h"
#include "process/farewell.h"
#include "process/resources.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    FIRST_BACK_OFF_MS = 50,
    LONGEST_BACK_OFF_MS = 5000,
    STEADY_AFTER_MS = 10000,
};

static int run(const struct child *child)
{
    struct stage *stage = child->children->stage;
    const struct part *part = &cast[child->role];
    crashes_join(child);
    log_identify(stage->config->name, child->name);
    prctl(PR_SET_NAME, child->name);
    cast_enter(stage, child->role, child->core);
    child->children->leave_supervisor(child);

    /* Ctrl-C reaches the whole group, but ending the children is the supervisor's business. */
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGINT);
    sigaddset(&blocked, SIGNAL_TO_DRAIN);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    return part->run(stage, child->core);
}

void child_restart_later(struct child *child)
{
    struct loop *loop = child->children->loop;
    if (loop_now(loop) - child->started_at >= STEADY_AFTER_MS)
        child->back_off = 0;
    timer_start(loop, &child->restart, child->back_off);
    child->back_off = child->back_off ? 2 * child->back_off : FIRST_BACK_OFF_MS;
    if (child->back_off > LONGEST_BACK_OFF_MS)
        child->back_off = LONGEST_BACK_OFF_MS;
}

void child_restart_soon(struct child *child)
{
    timer_start(child->children->loop, &child->restart, FIRST_BACK_OFF_MS);
}

void child_start(struct child *child)
{
    if (child->pid || timer_is_running(&child->restart))
        return;
    child->started_at = loop_now(child->children->loop);
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid == 0)
        _exit(die_with_parent(parent) ? run(child) : EXIT_FAILURE);
    if (pid > 0) {
        child->pid = pid;
        return;
    }
    log_error("cannot start %s: %s", child->name, strerror(errno));
    child_restart_later(child);
}

void children_start(struct children *children, enum role role)
{
    for (struct child *child = children->items; child < children->items + children->count; child++)
        if (child->role == role)
            child_start(child);
}

static void on_restart(struct timer *timer)
{
    child_start(CONTAINER_OF(timer, struct child, restart));
}

struct child *children_find(struct children *children, pid_t pid)
{
    for (struct child *child = children->items; pid && child < children->items + children->count; child++)
        if (child->pid == pid)
            return child;
    return NULL;
}

void children_release(struct children *children, enum role role, int signal)
{
    for (struct child *child = children->items; child < children->items + children->count; child++) {
        if (child->role != role || child->is_released)
            continue;
        child->is_released = true;
        timer_stop(&child->restart);
        if (child->pid)
            kill(child->pid, signal);
    }
}

static bool has_obeyed(const struct child *child, int status)
{
    return child->is_released && (status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM));
}

struct child *children_collect(struct children *children, int *status)
{
    for (pid_t pid; (pid = waitpid(-1, status, WNOHANG)) > 0;) {
        struct child *child = children_find(children, pid);
        if (!child)
            continue;
        if (!has_obeyed(child, *status)) {
            cast_note_end(children->stage, child->role, child->name, pid, *status);
            crashes_note_end(child, *status);
        }
        child->pid = 0;
        return child;
    }
    return NULL;
}

static void end_roles(struct children *children, enum role first, enum role last)
{
    struct child *end = children->items + children->count;
    for (struct child *child = children->items; child < end; child++)
        if (child->pid && child->role >= first && child->role <= last)
            kill(child->pid, SIGKILL);
    for (struct child *child = children->items; child < end; child++) {
        if (child->role < first || child->role > last)
            continue;
        if (child->pid)
            waitpid(child->pid, NULL, 0);
        child->pid = 0;
        timer_stop(&child->restart);
    }
}

void children_end(struct children *children, enum role role)
{
    end_roles(children, role, role);
}

void children_end_all(struct children *children)
{
    end_roles(children, 0, ROLE_COUNT - 1);
}

static void ask_to_leave(const struct children *children, enum role role, enum role other)
{
    pid_t leaving[MAX_CORES + 1];
    size_t count = 0;
    for (const struct child *child = children->items; child < children->items + children->count; child++)
        if (child->pid && (child->role == role || child->role == other))
            leaving[count++] = child->pid;
    farewell_await(leaving, count);
}

void children_dismiss(struct children *children)
{
    ask_to_leave(children, ROLE_SERVER, ROLE_CACHE);
    ask_to_leave(children, ROLE_LOGGER, ROLE_LOGGER);
    children_end_all(children);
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

static bool add(struct children *children, enum role role, size_t core)
{
    struct child *child = &children->items[children->count++];
    *child = (struct child){.children = children, .role = role, .core = core, .restart.on_expiry = on_restart};
    if (cast[role].is_per_core)
        snprintf(child->name, sizeof child->name, "%s-%hu", cast[role].name, (unsigned short)core);
    else
        snprintf(child->name, sizeof child->name, "%s", cast[role].name);
    if (role != ROLE_KEYHOLDER)
        return true;
    child->alarm = (struct watch){children->stage->sockets.servers[core].line.alarm, on_alarm};
    return loop_add(children->loop, &child->alarm, EPOLLIN | EPOLLET);
}

bool children_prepare(struct children *children)
{
    const struct config *config = children->stage->config;
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        if (cast[role].is_needed && !cast[role].is_needed(config))
            continue;
        for (size_t core = 0; core < (cast[role].is_per_core ? config->cores : 1); core++) {
            if (!add(children, role, core)) {
                log_error("cannot watch the keyholders: %s", strerror(errno));
                return false;
            }
        }
    }
    return resources_watch(children) && crashes_watch(children);
}
