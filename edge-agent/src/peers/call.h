/* One request to a peer's health endpoint. The operator chose the address, so the origins' guard does not apply. */
#pragma once

#include "base/address.h"
#include "base/loop.h"
#include "peers/health.h"

/* Zero it and set the first two. */
struct health_call {
    struct loop *loop;
    /* From the loop, with the call already stopped. `error` is an errno, or 0 if the peer responded. */
    void (*on_end)(struct health_call *call, enum edge_health found, int error);

    union endpoint endpoint;
    struct watch watch;
    struct timer deadline; /* Runs while the call does. */
    bool has_asked;
    size_t received;
    uint8_t response[512];
};

/* Fails with errno set if it cannot even start to connect. */
bool health_call_start(struct health_call *call, const union endpoint *endpoint, uint64_t timeout_ms);

/* Does nothing unless it runs. */
void health_call_stop(struct health_call *call);
