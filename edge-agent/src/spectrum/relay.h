/* A client's TCP connection: perhaps a handshake, then a connection to an origin, then bytes both ways. */
#pragma once

#include "spectrum/lane.h"
#include "spectrum/session.h"

struct relays {
    struct sessions sessions;
    struct pipes pipes;
    uint32_t timeout_seconds;
};

/* Sets what both of a relay's sockets need. Those that a listening socket accepts inherit it. */
void relay_tune_socket(int fd, uint32_t timeout_seconds);

/* Takes over the socket. A client that cannot be served gets a reset. */
void relay_start(struct relays *relays, int fd, const union endpoint *client);
