/* Datagrams that the kernel dropped at the DNS sockets. The supervisor counts them, since it holds every socket. */
#pragma once

#include "base/loop.h"
#include "process/sockets.h"

/* From now on, keeps `total` at most a quarter of a second behind, and logs new drops at most once a minute. */
void overflows_watch(struct loop *loop, const struct config *config, const struct sockets *sockets,
                     _Atomic uint64_t *total);

/* Before the sockets are closed. */
void overflows_stop(void);
