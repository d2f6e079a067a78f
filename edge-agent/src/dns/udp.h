#pragma once

#include "base/loop.h"
#include "store/store.h"

/* Answers on these sockets for the life of the process. Fails with errno set. */
bool dns_udp_start(struct loop *loop, struct store *store, const int *sockets, size_t count);
