/*
 * How a server ends. One that is stopped first tells its HTTP/2 visitors, who then know which requests are safe to send
 * elsewhere. One that drains takes no new visitors, and exits when the last has left.
 */
#pragma once

#include "http/service.h"

#include <signal.h>
#include <sys/types.h>

#define SIGNAL_TO_DRAIN SIGUSR1

/* In a server, before the sandbox closes. `service` may be NULL. Fails with errno set. */
bool farewell_prepare(struct loop *loop, struct http_service *service);

/* In the supervisor, with SIGCHLD blocked: asks these to stop, and gives them a second. It collects none of them. */
void farewell_await(const pid_t *servers, size_t count);
