#include "base/listener.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <unistd.h>

enum {
    ACCEPTS_PER_TURN = 32,
    PAUSE_MS = 100,
};

static struct listener *latest;

static void on_pause_over(struct timer *timer)
{
    struct listener *listener = CONTAINER_OF(timer, struct listener, pause);
    loop_modify(listener->loop, &listener->watch, EPOLLIN);
}

/* An accept that finds nothing has first built a whole socket, so it is cheaper to ask. */
static unsigned accepts_for_this_turn(int fd)
{
    struct tcp_info information;
    if (getsockopt(fd, IPPROTO_TCP, TCP_INFO, &information, &(socklen_t){sizeof information}) != 0)
        return ACCEPTS_PER_TURN;
    /* On a listening socket, Linux gives the length of the queue in this field. */
    unsigned waiting = information.tcpi_unacked;
    return waiting && waiting < ACCEPTS_PER_TURN ? waiting : ACCEPTS_PER_TURN;
}

static void on_ready(struct watch *watch, uint32_t events)
{
    (void)events;
    struct listener *listener = CONTAINER_OF(watch, struct listener, watch);
    for (unsigned left = accepts_for_this_turn(watch->fd); left; left--) {
        union endpoint peer;
        socklen_t size = sizeof peer;
        int fd = accept4(watch->fd, &peer.any, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd >= 0) {
            listener->on_connection(listener, fd, &peer);
        } else if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM) {
            /* The socket stays readable, so without a pause the loop would spin. */
            loop_modify(listener->loop, watch, 0);
            timer_start(listener->loop, &listener->pause, PAUSE_MS);
            return;
        } else if (errno == EAGAIN) {
            return;
        }
    }
}

bool listener_start(struct listener *listener, struct loop *loop, int fd)
{
    listener->loop = loop;
    listener->watch = (struct watch){.fd = fd, .on_ready = on_ready};
    listener->pause = (struct timer){.on_expiry = on_pause_over};
    listener->earlier = latest;
    latest = listener;
    return loop_add(loop, &listener->watch, EPOLLIN);
}

void listeners_close_all(void)
{
    for (; latest; latest = latest->earlier) {
        on_ready(&latest->watch, EPOLLIN); /* If nobody keeps the socket, what waits there would be reset. */
        timer_stop(&latest->pause);
        loop_remove(latest->loop, &latest->watch);
        close(latest->watch.fd);
    }
}
