#include "dns/udp.h"

#include "base/address.h"
#include "dns/demand.h"
#include "dns/parking.h"
#include "vitals/figures.h"

#include <errno.h>
#include <linux/sock_diag.h>
#include <stdlib.h>

enum {
    BATCH_SIZE = 64,
    BATCHES_PER_TURN = 8,
    FULL_BATCHES_WHEN_BEHIND = 2, /* In a row, before this one. Fewer are only a burst. */
};

struct exchange {
    union endpoint peer;
    struct iovec query_vector;
    struct iovec reply_vector;
    /* On a wildcard socket the kernel says here where the query went, and the reply is sent from there. */
    _Alignas(struct cmsghdr) uint8_t destination[CMSG_SPACE(sizeof(struct in6_pktinfo))];
    uint8_t query[DNS_EDNS_UDP_SIZE];
    uint8_t reply[DNS_EDNS_UDP_SIZE];
};

struct service {
    struct store *store;
    struct flood_guard guard;
    struct mmsghdr queries[BATCH_SIZE];
    struct mmsghdr replies[BATCH_SIZE];
    struct exchange exchanges[BATCH_SIZE];
    size_t socket_count;
    struct udp_socket {
        struct watch watch;
        struct service *service;
        uint64_t full_batches; /* In a row. */
    } sockets[];
};

static struct service *started;

static void prepare_to_receive(struct service *service, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct exchange *exchange = &service->exchanges[i];
        exchange->query_vector = (struct iovec){exchange->query, sizeof exchange->query};
        service->queries[i].msg_hdr = (struct msghdr){
            .msg_name = &exchange->peer,
            .msg_namelen = sizeof exchange->peer,
            .msg_iov = &exchange->query_vector,
            .msg_iovlen = 1,
            .msg_control = exchange->destination,
            .msg_controllen = sizeof exchange->destination,
        };
    }
}

/* Keeps the source address but not the interface, since the way back may differ from the way in. */
static void leave_interface_to_routing(struct msghdr *message)
{
    struct cmsghdr *note = CMSG_FIRSTHDR(message);
    if (note && note->cmsg_level == IPPROTO_IP)
        ((struct in_pktinfo *)CMSG_DATA(note))->ipi_ifindex = 0;
    else if (note)
        ((struct in6_pktinfo *)CMSG_DATA(note))->ipi6_ifindex = 0;
}

static size_t answer_batch(struct service *service, int fd, size_t count, enum dns_backlog backlog)
{
    /* The view begins after the queries have arrived, so each sees every change acknowledged before it was sent. */
    const struct store_view *view = store_view_begin(service->store);
    struct dns_arrival arrival = {.transport = DNS_OVER_UDP, .now = floods_now(), .backlog = backlog};
    size_t reply_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct exchange *exchange = &service->exchanges[i];
        struct bytes query = bytes_of(exchange->query, service->queries[i].msg_len);
        arrival.peer = &exchange->peer;
        struct dns_outcome outcome;
        size_t length = flood_guard_answer(&service->guard, view, query, &arrival, exchange->reply, &outcome);
        dns_demand_note(&outcome, DNS_OVER_UDP);
        if (!length)
            continue;
        figures_count_dns_reply(exchange->reply);
        exchange->reply_vector = (struct iovec){exchange->reply, length};
        struct msghdr *message = &service->replies[reply_count].msg_hdr;
        *message = service->queries[i].msg_hdr;
        message->msg_iov = &exchange->reply_vector;
        leave_interface_to_routing(message);
        if (outcome.subject.unsigned_type && outcome.verdict == FLOOD_ANSWER)
            dns_park(service->store, fd, message, &outcome.query, &outcome.subject);
        else
            reply_count++;
    }
    dns_demand_flush();
    store_view_end(service->store);
    return reply_count;
}

static void send_batch(int fd, struct mmsghdr *replies, size_t count)
{
    for (size_t done = 0; done < count;) {
        int sent = sendmmsg(fd, replies + done, (unsigned)(count - done), 0);
        /* With the buffer full, the clients will ask again. Any other failure concerns one reply alone. */
        if (sent < 0 && errno == EAGAIN)
            return;
        done += sent > 0 ? (size_t)sent : 1;
    }
}

static enum dns_backlog backlog_of(const struct udp_socket *socket)
{
    if (socket->full_batches <= FULL_BATCHES_WHEN_BEHIND)
        return DNS_KEEPING_UP;
    uint32_t memory[SK_MEMINFO_VARS] = {0};
    getsockopt(socket->watch.fd, SOL_SOCKET, SO_MEMINFO, memory, &(socklen_t){sizeof memory});
    return memory[SK_MEMINFO_RMEM_ALLOC] > memory[SK_MEMINFO_RCVBUF] / 2 ? DNS_NEAR_OVERFLOW : DNS_BEHIND;
}

static void on_ready(struct watch *watch, uint32_t events)
{
    (void)events;
    struct udp_socket *socket = CONTAINER_OF(watch, struct udp_socket, watch);
    struct service *service = socket->service;
    int received = BATCH_SIZE;
    for (int batch = 0; batch < BATCHES_PER_TURN && received == BATCH_SIZE; batch++) {
        received = recvmmsg(watch->fd, service->queries, BATCH_SIZE, 0, NULL);
        socket->full_batches = received == BATCH_SIZE ? socket->full_batches + 1 : 0;
        if (received <= 0)
            return;
        enum dns_backlog backlog = backlog_of(socket);
        send_batch(watch->fd, service->replies, answer_batch(service, watch->fd, (size_t)received, backlog));
        prepare_to_receive(service, (size_t)received);
    }
}

bool dns_udp_start(struct loop *loop, struct store *store, struct flood_guard guard, const int *sockets, size_t count)
{
    struct service *service = started = calloc(1, sizeof *service + count * sizeof *service->sockets);
    if (!service)
        return false;
    service->socket_count = count;
    service->store = store;
    service->guard = guard;
    prepare_to_receive(service, BATCH_SIZE);
    for (size_t i = 0; i < count; i++) {
        service->sockets[i] =
            (struct udp_socket){.watch = {.fd = sockets[i], .on_ready = on_ready}, .service = service};
        if (!loop_add(loop, &service->sockets[i].watch, EPOLLIN))
            return false;
    }
    return true;
}

void dns_udp_stop(struct loop *loop)
{
    for (size_t i = 0; i < started->socket_count; i++)
        loop_remove(loop, &started->sockets[i].watch);
}

void dns_udp_close_unused(struct loop *loop)
{
    while (started->socket_count && dns_parking_is_empty())
        loop_close(loop, &started->sockets[--started->socket_count].watch);
}
