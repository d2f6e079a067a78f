/* The control port: connections from workers, each a series of requests and replies. */
#pragma once

#include "base/loop.h"
#include "control/request.h"

/* Serves for the life of the process. Fails with errno set. */
bool control_service_start(struct loop *loop, const struct control *control, int listening_socket);
