#pragma once

#include "base/loop.h"
#include "store/store.h"

enum {
    DNS_MAX_TCP_CONNECTIONS = 512
};

/* Answers connections to these listening sockets for the life of the process. Fails with errno set. */
bool dns_tcp_start(struct loop *loop, struct store *store, const int *sockets, size_t count);
