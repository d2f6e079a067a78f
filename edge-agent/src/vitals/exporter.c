#include "vitals/exporter.h"

#include "base/listener.h"
#include "vitals/scrape.h"

#include <errno.h>
#include <unistd.h>

enum {
    MAX_SCRAPES = 32,
    SCRAPE_MS = 10000,
};

struct scrape {
    struct watch watch;
    struct timer deadline;
    uint64_t number; /* Higher for a later connection. 0 while this place is free. */
    size_t received;
    struct bytes unsent;
    uint8_t request[SCRAPE_MAX_HEAD];
    uint8_t response[SCRAPE_MAX_RESPONSE];
};

static struct {
    struct listener listener;
    const char *edge_name;
    uint64_t accepted;
    struct scrape scrapes[MAX_SCRAPES];
} exporter;

static void end_scrape(struct scrape *scrape)
{
    if (scrape->number)
        loop_close(exporter.listener.loop, &scrape->watch);
    timer_stop(&scrape->deadline);
    scrape->number = 0;
}

static void on_deadline(struct timer *timer)
{
    end_scrape(CONTAINER_OF(timer, struct scrape, deadline));
}

/* This and the next tell whether the connection is of further use. */
static bool send_response(struct scrape *scrape)
{
    ssize_t sent = write(scrape->watch.fd, scrape->unsent.data, scrape->unsent.length);
    if (sent < 0)
        return errno == EAGAIN;
    scrape->unsent = bytes_after(scrape->unsent, (size_t)sent);
    return scrape->unsent.length;
}

static bool receive_request(struct scrape *scrape)
{
    ssize_t count = read(scrape->watch.fd, scrape->request + scrape->received, SCRAPE_MAX_HEAD - scrape->received);
    if (count <= 0)
        return count < 0 && errno == EAGAIN;
    scrape->received += (size_t)count;
    struct writer response = writer_on(scrape->response, sizeof scrape->response);
    if (!scrape_respond(bytes_of(scrape->request, scrape->received), exporter.edge_name, &response))
        return true;
    scrape->unsent = writer_bytes(&response);
    return send_response(scrape) && loop_modify(exporter.listener.loop, &scrape->watch, EPOLLOUT);
}

static void on_ready(struct watch *watch, uint32_t events)
{
    (void)events;
    struct scrape *scrape = CONTAINER_OF(watch, struct scrape, watch);
    if (!(scrape->unsent.length ? send_response(scrape) : receive_request(scrape)))
        end_scrape(scrape);
}

/* With every place taken, the oldest connection makes way, so idle ones cannot keep Prometheus out. */
static void on_connection(struct listener *listener, int fd, const union endpoint *peer)
{
    (void)peer;
    struct scrape *scrape = exporter.scrapes;
    for (struct scrape *other = scrape; other < exporter.scrapes + MAX_SCRAPES; other++)
        if (other->number < scrape->number)
            scrape = other;
    end_scrape(scrape);
    scrape->watch = (struct watch){fd, on_ready};
    if (!loop_add(listener->loop, &scrape->watch, EPOLLIN)) {
        close(fd);
        return;
    }
    scrape->number = ++exporter.accepted;
    scrape->received = 0;
    scrape->unsent = BYTES("");
    scrape->deadline.on_expiry = on_deadline;
    timer_start(listener->loop, &scrape->deadline, SCRAPE_MS);
}

bool exporter_start(struct loop *loop, int listening_socket, const char *edge_name)
{
    exporter.edge_name = edge_name;
    exporter.listener.on_connection = on_connection;
    return listener_start(&exporter.listener, loop, listening_socket);
}
