/*
 * A successor proves itself in steps, each of which leaves the incumbent serving. It checks its flags and the store
 * first, so that the workers lose their connection only briefly. Its control then loads the filter and waits, and its
 * servers share the sockets with the incumbent's for a while. Only then is the incumbent relieved.
 */
#include "base/log.h"
#include "handover/herald.h"
#include "handover/successor.h"
#include "process/cues.h"
#include "process/supervision.h"

#include <stdlib.h>
#include <unistd.h>

static void hang_up(struct supervisor *supervisor)
{
    loop_remove(supervisor->loop, &supervisor->predecessor);
    close(supervisor->predecessor.fd);
}

/* Its servers may have taken visitors, so it leaves as an old edge would. */
static void give_up(struct supervisor *supervisor)
{
    log_error("not taking over");
    children_end(&supervisor->children, ROLE_CONTROL);
    hang_up(supervisor);
    herald_failure();
    supervisor->exit_status = EXIT_FAILURE;
    retirement_drain(supervisor, supervisor->config->drain_seconds);
}

/* It says nothing unasked. */
static void on_predecessor_gone(struct watch *watch, uint32_t events)
{
    (void)events;
    log_error("the running edge has ended the hand-over");
    give_up(CONTAINER_OF(watch, struct supervisor, predecessor));
}

bool takeover_begin(struct supervisor *supervisor)
{
    supervisor->tenure = TAKING_OVER;
    cues_set_probation(true);
    int channel = successor_begin(supervisor->config, &supervisor->stage.sockets.inherited_shares);
    supervisor->predecessor = (struct watch){channel, on_predecessor_gone};
    return channel >= 0 && loop_add(supervisor->loop, &supervisor->predecessor, EPOLLIN);
}

void takeover_on_child_end(struct supervisor *supervisor, struct child *child, int status)
{
    if (child->role == ROLE_PREPARER && status == 0) {
        children_start(&supervisor->children, ROLE_CHECKER);
    } else if (child->role == ROLE_CHECKER && status == 0 &&
               successor_ask(supervisor->predecessor.fd, HANDOVER_YIELD)) {
        supervisor->store_is_checked = true;
        children_start(&supervisor->children, ROLE_CONTROL);
    } else if (child->role == ROLE_CACHE) {
        child_restart_later(child); /* No edge depends on the cache's file. */
    } else {
        give_up(supervisor);
    }
}

void takeover_on_ready(struct supervisor *supervisor, const struct child *child)
{
    if (child->role == ROLE_CONTROL) {
        supervisor_start_serving(supervisor);
        return;
    }
    if (++supervisor->ready_servers < supervisor->stage.sockets.usable_cores)
        return;
    if (!successor_ask(supervisor->predecessor.fd, HANDOVER_SERVING)) {
        give_up(supervisor);
        return;
    }
    hang_up(supervisor);
    log_identify(supervisor->config->name, "supervisor");
    supervisor_take_office(supervisor);
    cues_set_probation(false);
    supervisor_start_serving(supervisor);
    herald_ready();
}
