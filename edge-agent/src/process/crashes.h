/* Turns a process's death into a crash report. */
#pragma once

#include "process/children.h"

/* In the supervisor, before any child starts. Its own crash is reported too. Logs why it fails. */
bool crashes_watch(const struct children *children);

/* In a new child, before anything else. */
void crashes_join(const struct child *child);

/* In the supervisor, for a child that has ended though it was not told to. `status` is waitpid's. */
void crashes_note_end(const struct child *child, int status);
