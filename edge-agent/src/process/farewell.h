/* A server that is stopped first tells its HTTP/2 visitors, who then know which requests are safe to send elsewhere. */
#pragma once

#include "http/service.h"

#include <sys/types.h>

/* In a server, before the sandbox closes: from now on SIGTERM makes it say so and exit. Fails with errno set. */
bool farewell_prepare(struct loop *loop, struct http_service *service);

/* In the supervisor, with SIGCHLD blocked: asks these to stop, and gives them a second. It collects none of them. */
void farewell_await(const pid_t *servers, size_t count);
