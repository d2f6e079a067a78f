/* Tells whoever started the edge how that went: systemd by its NOTIFY_SOCKET, or `selvedge-edge upgrade` by a pipe. */
#pragma once

#include <sys/types.h>

/* Returns only in a new process, in a session of its own. The old one waits for the outcome, and exits with it. */
void herald_detach(void);

void herald_ready(void);
void herald_failure(void);
void herald_successor(pid_t pid);

/* In a child. */
void herald_leave(void);
