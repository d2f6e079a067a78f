/* The process that writes the access log, so that no server waits for a disk. */
#pragma once

#include "process/shared.h"

/* Returns only on failure. On SIGTERM it writes what is left, and exits. */
int run_logger(const struct config *config, const struct shared *shared);
