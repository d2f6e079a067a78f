/* Accepts connections from a listening socket. */
#pragma once

#include "base/address.h"
#include "base/loop.h"

/* Zero it and set `on_connection`, which becomes the owner of a non-blocking socket. */
struct listener {
    void (*on_connection)(struct listener *listener, int fd, const union endpoint *peer);
    struct loop *loop;
    struct watch watch;
    struct timer pause;
    struct listener *earlier;
};

/* Fails with errno set. */
bool listener_start(struct listener *listener, struct loop *loop, int fd);

/* Closes every listener of this process, none of which may have been freed. Others may keep the sockets open. */
void listeners_close_all(void);
