/* What the supervisor's three files share: supervisor.c for an edge's usual life, takeover.c and retirement.c. */
#pragma once

#include "handover/incumbent.h"
#include "process/children.h"

enum tenure {
    TAKING_OVER,
    IN_OFFICE,
    YIELDING, /* A successor's control has started in place of this edge's. */
    DRAINING,
};

struct supervisor {
    const struct config *config;
    enum tenure tenure;
    struct stage stage;
    struct children children;
    struct loop *loop;
    struct watch signals;
    struct watch cues;
    size_t ready_servers;
    bool store_is_checked;
    bool store_was_discarded; /* And has not passed a check since. */
    bool has_served;
    bool is_done;
    int exit_status;

    struct watch predecessor; /* The channel to it, while taking over. */
    int entrance;             /* For successors. -1 if there can be none. */
    struct incumbent incumbent;

    /* A pipe that all edges on a store share. Those that drain close the end for writing, and stop when all have. */
    struct watch lifeline;
    int lifeline_end;
    struct timer drain_deadline;
};

/* supervisor.c */
void supervisor_stop(struct supervisor *supervisor);
void supervisor_start_serving(struct supervisor *supervisor);
void supervisor_take_office(struct supervisor *supervisor);

/* takeover.c */
bool takeover_begin(struct supervisor *supervisor);
void takeover_on_child_end(struct supervisor *supervisor, struct child *child, int status);
void takeover_on_ready(struct supervisor *supervisor, const struct child *child);

/* retirement.c */
bool retirement_prepare(struct supervisor *supervisor);
void retirement_expect_successors(struct supervisor *supervisor);
void retirement_drain(struct supervisor *supervisor, uint32_t seconds);
void retirement_on_child_end(struct supervisor *supervisor, struct child *child);
void retirement_on_cache_left(struct supervisor *supervisor, struct child *server);

/* For the edge in office, as it stops: first tells those that still drain, and later waits. Fails if some are left. */
void retirement_cut_lifeline(struct supervisor *supervisor);
bool retirement_await_others(const struct supervisor *supervisor);
