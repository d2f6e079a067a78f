#pragma once

#include "base/loop.h"
#include "floods/guard.h"

/* Answers on these sockets for the life of the process. Fails with errno set. */
bool dns_udp_start(struct loop *loop, struct store *store, struct flood_guard guard, const int *sockets, size_t count);

/* Reads no more queries. The sockets stay open for replies that are waiting. */
void dns_udp_stop(struct loop *loop);

/* After dns_udp_stop: closes the sockets, unless a reply still waits. */
void dns_udp_close_unused(struct loop *loop);
