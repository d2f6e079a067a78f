/* A visitor's HTTP/1 connection: one request after another, its timeouts, and its end. */
#pragma once

#include "http/proxy.h"

/* Takes over the socket. */
void visitor_accept(struct proxy *proxy, int fd, const union endpoint *peer);

/* Closes the connection that has gone longest without a request under way. Fails if there is none. */
bool visitor_evict(struct proxy *proxy);
