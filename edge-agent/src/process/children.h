/* The supervisor's children: starting, restarting and ending them. When to do which is the supervisor's business. */
#pragma once

#include "process/cast.h"

struct child {
    struct children *children;
    enum role role;
    size_t core;
    char name[16];
    pid_t pid;           /* 0 unless it is running. */
    bool is_released;    /* It has been told to finish, and stays away then. */
    bool has_left_cache; /* Of a server that drains. */
    uint64_t started_at;
    uint64_t back_off;
    struct timer restart;
    struct watch alarm; /* Of a keyholder. */
};

/* Set the first three, and call children_prepare. */
struct children {
    struct stage *stage;
    struct loop *loop;
    void (*leave_supervisor)(const struct child *child); /* In a new child, to close what only the supervisor needs. */
    size_t count;
    struct child items[ROLE_COUNT + 2 * MAX_CORES]; /* In the order of roles, and only those that are needed. */
};

/* Logs why it fails. */
bool children_prepare(struct children *children);

/* These leave alone a child that runs or is waiting to be restarted. */
void child_start(struct child *child);
void children_start(struct children *children, enum role role);

/* A child that has been steady comes back at once. One that keeps dying waits twice as long each time. */
void child_restart_later(struct child *child);
void child_restart_soon(struct child *child);

struct child *children_find(struct children *children, pid_t pid);

/* Sends the signal, once. They are not restarted. */
void children_release(struct children *children, enum role role, int signal);

/* Collects a child that has ended, and notes that. NULL if there is none. */
struct child *children_collect(struct children *children, int *status);

/* Kills and collects them. None has anything that must be saved: what control has acknowledged is on disk. */
void children_end(struct children *children, enum role role);
void children_end_all(struct children *children);

/* Gives those that have something to say or to write a moment for it, and then ends all. */
void children_dismiss(struct children *children);
