#pragma once

#include "base/loop.h"
#include "floods/guard.h"

/* Answers connections to these listening sockets for the life of the process. Fails with errno set. */
bool dns_tcp_start(struct loop *loop, struct store *store, struct flood_guard guard, const int *sockets, size_t count);

/* Whether it has no connection. */
bool dns_tcp_is_idle(void);
