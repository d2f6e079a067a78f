/* Serves the metrics to whoever can reach `--metrics`. */
#pragma once

#include "base/loop.h"

/* Serves for the life of the process. Fails with errno set. */
bool exporter_start(struct loop *loop, int listening_socket, const char *edge_name);
