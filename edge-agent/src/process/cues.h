/* The little that children tell the supervisor, and control's leave to begin. */
#pragma once

#include "base/loop.h"

#include <sys/types.h>

enum cue {
    CUE_READY,      /* Of control and each server. */
    CUE_CACHE_LEFT, /* Of a draining server, which needs the cache's file no more. */
};

struct cue_message {
    pid_t pid;
    uint32_t cue;
};

/* The supervisor's side. Gives the descriptor to watch, or -1 with errno set. */
int cues_open(void);
bool cues_take(struct cue_message *message);

/* While this is on, a new control waits after CUE_READY, and a new server serves for a while before it. */
void cues_set_probation(bool is_on);

/* A child's side. Only control and the servers keep it. */
void cues_keep(bool is_kept);
void cue_give(enum cue cue);
void cue_ready_as_control(void);
void cue_ready_as_server(struct loop *loop);
