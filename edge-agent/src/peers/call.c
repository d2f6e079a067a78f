#include "peers/call.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

void health_call_stop(struct health_call *call)
{
    if (!timer_is_running(&call->deadline))
        return;
    timer_stop(&call->deadline);
    loop_close(call->loop, &call->watch);
}

static void end(struct health_call *call, enum edge_health found, int error)
{
    timer_stop(&call->deadline);
    loop_close(call->loop, &call->watch);
    call->on_end(call, found, error);
}

static void on_deadline(struct timer *timer)
{
    end(CONTAINER_OF(timer, struct health_call, deadline), HEALTH_BROKEN, ETIMEDOUT);
}

/* The host is an address, so that an edge without the endpoint finds no site to pass the request to. */
static bool ask(struct health_call *call)
{
    char host[ENDPOINT_TEXT_SIZE];
    char request[128 + sizeof host];
    int length = snprintf(request, sizeof request,
                          "GET " HEALTH_PATH " HTTP/1.1\r\n"
                          "Host: %s\r\n"
                          "User-Agent: selvedge-edge\r\n"
                          "Connection: close\r\n\r\n",
                          endpoint_format(&call->endpoint, host));
    call->has_asked = true;
    return send(call->watch.fd, request, (size_t)length, MSG_NOSIGNAL) == length &&
           loop_modify(call->loop, &call->watch, EPOLLIN);
}

static void on_ready(struct watch *watch, uint32_t events)
{
    (void)events;
    struct health_call *call = CONTAINER_OF(watch, struct health_call, watch);
    if (!call->has_asked) {
        if (!ask(call))
            end(call, HEALTH_BROKEN, errno);
        return;
    }
    ssize_t count = read(watch->fd, call->response + call->received, sizeof call->response - call->received);
    if (count < 0) {
        if (errno != EAGAIN)
            end(call, HEALTH_BROKEN, errno);
        return;
    }
    call->received += (size_t)count;
    bool is_all = !count || call->received == sizeof call->response;
    enum edge_health found = health_of_response(bytes_of(call->response, call->received), is_all);
    if (found != HEALTH_UNDECIDED)
        end(call, found, 0);
}

bool health_call_start(struct health_call *call, const union endpoint *endpoint, uint64_t timeout_ms)
{
    call->endpoint = *endpoint;
    call->has_asked = false;
    call->received = 0;
    call->watch = (struct watch){socket(endpoint->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK, 0), on_ready};
    if (call->watch.fd < 0)
        return false;
    if ((connect(call->watch.fd, &endpoint->any, endpoint_size(endpoint)) != 0 && errno != EINPROGRESS) ||
        !loop_add(call->loop, &call->watch, EPOLLOUT)) {
        int error = errno;
        close(call->watch.fd);
        errno = error;
        return false;
    }
    call->deadline.on_expiry = on_deadline;
    timer_start(call->loop, &call->deadline, timeout_ms);
    return true;
}
