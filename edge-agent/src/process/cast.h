/* Which children an edge has. A new kind needs a role here, and a line in cast.c's table. */
#pragma once

#include "http/origin/roots.h"
#include "process/shared.h"
#include "process/sockets.h"

/* All that the supervisor has made for its children. */
struct stage {
    const struct config *config;
    int store_directory; /* Open and locked. No child keeps it. */
    struct sockets sockets;
    struct public_roots *roots;
    struct shared shared;
};

/* Those after control start together, once the preparer has passed. */
enum role {
    ROLE_PREPARER,
    ROLE_CHECKER,
    ROLE_CONTROL,
    ROLE_VETTER,
    ROLE_CACHE,
    ROLE_PROBER,
    ROLE_LOGGER,
    ROLE_EXPORTER,
    ROLE_SERVER,
    ROLE_KEYHOLDER,
    ROLE_COUNT,
};

struct part {
    const char *name;
    enum sharer sharer;
    int (*run)(struct stage *stage, size_t core);   /* Gives the exit status. */
    bool (*is_needed)(const struct config *config); /* NULL if it always is. */
    bool is_per_core;
};

extern const struct part cast[ROLE_COUNT];

/* In a new child, before its part runs: gives up what belongs to the others. */
void cast_enter(struct stage *stage, enum role role, size_t core);

/* In the supervisor, after a child has ended that it had not told to. `status` is waitpid's. */
void cast_note_end(struct stage *stage, enum role role, const char *name, pid_t pid, int status);
