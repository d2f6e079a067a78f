#pragma once

#include "process/config.h"

/* Runs the edge until SIGTERM or SIGINT, and returns its exit status. */
int supervise(const struct config *config);
