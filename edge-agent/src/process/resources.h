/* The CPU time and memory of the edge's processes. The supervisor measures them, since no child can see another. */
#pragma once

#include "process/children.h"

/* From now on, keeps the supervisor's figures at most two seconds behind. Logs why it fails. */
bool resources_watch(const struct children *children);
