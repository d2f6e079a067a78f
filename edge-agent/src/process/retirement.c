/* An edge gives way to a successor, and drains: its servers finish what they have, and then it ends. */
#include "base/log.h"
#include "handover/channel.h"
#include "handover/estate.h"
#include "handover/herald.h"
#include "process/farewell.h"
#include "process/overflows.h"
#include "process/supervision.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

enum {
    PAUSE_US = 10000,
    MAX_PAUSES = 300,
};

static void on_yield(struct incumbent *incumbent)
{
    struct supervisor *supervisor = CONTAINER_OF(incumbent, struct supervisor, incumbent);
    supervisor->tenure = YIELDING;
    children_end(&supervisor->children, ROLE_CONTROL);
}

static void on_resume(struct incumbent *incumbent)
{
    struct supervisor *supervisor = CONTAINER_OF(incumbent, struct supervisor, incumbent);
    supervisor->tenure = IN_OFFICE;
    if (supervisor->store_is_checked)
        children_start(&supervisor->children, ROLE_CONTROL);
}

static void on_relief(struct incumbent *incumbent, pid_t successor, uint32_t drain_seconds)
{
    struct supervisor *supervisor = CONTAINER_OF(incumbent, struct supervisor, incumbent);
    herald_successor(successor);
    log_identify(supervisor->config->name, "predecessor");
    log_info("pid %d has taken over: draining for up to %u s", successor, drain_seconds);
    retirement_drain(supervisor, drain_seconds);
}

static void on_lifeline_cut(struct watch *watch, uint32_t events)
{
    (void)events;
    supervisor_stop(CONTAINER_OF(watch, struct supervisor, lifeline));
}

static void on_drain_deadline(struct timer *timer)
{
    log_warning("closing the connections that are left. See --drain-timeout");
    supervisor_stop(CONTAINER_OF(timer, struct supervisor, drain_deadline));
}

static bool open_lifeline(struct supervisor *supervisor)
{
    int ends[] = {estate_claim("lifeline", NULL), estate_claim("lifeline's end", NULL)};
    if (ends[0] < 0 && pipe2(ends, O_CLOEXEC) != 0)
        return false;
    supervisor->lifeline = (struct watch){ends[0], on_lifeline_cut};
    supervisor->lifeline_end = ends[1];
    return estate_hold("lifeline", ends[0], SHARER_NONE, 0) && estate_hold("lifeline's end", ends[1], SHARER_NONE, 0) &&
           loop_add(supervisor->loop, &supervisor->lifeline, EPOLLIN);
}

bool retirement_prepare(struct supervisor *supervisor)
{
    if (!open_lifeline(supervisor)) {
        log_error("cannot prepare for upgrades: %s", strerror(errno));
        return false;
    }
    if ((supervisor->entrance = estate_claim("handover", NULL)) < 0)
        supervisor->entrance = channel_listen(supervisor->config->store, supervisor->stage.store_directory);
    if (!estate_hold("handover", supervisor->entrance, SHARER_NONE, 0))
        log_warning("cannot listen for a successor, so an upgrade will need a restart: %s", strerror(errno));
    supervisor->drain_deadline.on_expiry = on_drain_deadline;
    return true;
}

void retirement_expect_successors(struct supervisor *supervisor)
{
    supervisor->incumbent = (struct incumbent){
        .on_yield = on_yield,
        .on_resume = on_resume,
        .on_relief = on_relief,
        .seats = &supervisor->stage.shared.seats,
        .packets = &supervisor->stage.shared.packets,
        .shares = supervisor->stage.sockets.shares,
        .loop = supervisor->loop,
    };
    if (supervisor->entrance >= 0 && !incumbent_start(&supervisor->incumbent, supervisor->entrance))
        log_warning("cannot watch for a successor, so an upgrade will need a restart: %s", strerror(errno));
}

static void review(struct supervisor *supervisor)
{
    bool has_servers = false;
    bool needs_cache = false;
    struct children *children = &supervisor->children;
    for (const struct child *child = children->items; child < children->items + children->count; child++) {
        has_servers |= child->role == ROLE_SERVER && child->pid;
        needs_cache |= child->role == ROLE_SERVER && child->pid && !child->has_left_cache;
    }
    if (!has_servers)
        supervisor_stop(supervisor);
    else if (!needs_cache)
        children_release(children, ROLE_CACHE, SIGTERM);
}

void retirement_drain(struct supervisor *supervisor, uint32_t seconds)
{
    supervisor->tenure = DRAINING;
    static const enum role idle[] = {ROLE_PREPARER, ROLE_CHECKER, ROLE_CONTROL, ROLE_VETTER, ROLE_EXPORTER};
    for (size_t i = 0; i < COUNT_OF(idle); i++)
        children_end(&supervisor->children, idle[i]);
    children_release(&supervisor->children, ROLE_SERVER, SIGNAL_TO_DRAIN);
    overflows_stop();
    sockets_close_listening();
    packet_path_detach(&supervisor->stage.shared.packets, supervisor->loop);
    retirement_cut_lifeline(supervisor);
    timer_start(supervisor->loop, &supervisor->drain_deadline, (uint64_t)seconds * 1000);
    review(supervisor);
}

void retirement_on_child_end(struct supervisor *supervisor, struct child *child)
{
    if (!child->is_released)
        child_restart_later(child);
    review(supervisor);
}

void retirement_on_cache_left(struct supervisor *supervisor, struct child *server)
{
    server->has_left_cache = true;
    review(supervisor);
}

void retirement_cut_lifeline(struct supervisor *supervisor)
{
    estate_drop(supervisor->lifeline_end);
    supervisor->lifeline_end = -1;
}

bool retirement_await_others(const struct supervisor *supervisor)
{
    for (int pauses = 0; pauses < MAX_PAUSES; pauses++) {
        if (!seats_have_other_holders(&supervisor->stage.shared.seats))
            return true;
        usleep(PAUSE_US);
    }
    return false;
}
