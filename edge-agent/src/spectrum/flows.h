/*
 * UDP. A flow is one client's datagrams to one of the edge's addresses and ports, and has a socket of its own towards
 * the origin. A client's address may be forged, so a flow earns its replies, and a flood of new flows ends no settled
 * one: one whose client has spoken again after a reply.
 */
#pragma once

#include "spectrum/options.h"
#include "spectrum/session.h"

struct flows;

/* A client's side of the flows on one socket. */
struct flow_entrance {
    struct watch watch;
    struct flows *flows;
    union endpoint endpoint;
    size_t flow_count;
};

/* These fail with errno set. `options` must stay. */
struct flows *flows_create(struct proxy *proxy, const struct spectrum_options *options, size_t limit);
bool flows_listen(struct flows *flows, struct flow_entrance *entrance, int fd, const union endpoint *endpoint);
