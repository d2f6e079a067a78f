/* The TCP and UDP services of one server process. They use the HTTP proxy's resolver, certificates and limits. */
#pragma once

#include "http/proxy.h"
#include "spectrum/options.h"

/* How many of the process's `descriptors` remain for connections, its own and the proxy's. */
uint64_t spectrum_leaves(const struct spectrum_options *options, uint64_t descriptors);

/* Serves for as long as the loop turns. `options` must stay. Fails with errno set. */
bool spectrum_start(struct proxy *proxy, const struct spectrum_options *options,
                    const struct spectrum_sockets *sockets);

/* Takes no more datagrams from clients. Origins' replies still reach them. */
void spectrum_stop_reading(struct loop *loop);

/* After spectrum_stop_reading: closes the UDP sockets that have no flow left. */
void spectrum_close_unused(struct loop *loop);
