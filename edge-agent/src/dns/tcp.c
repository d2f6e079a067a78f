#include "dns/tcp.h"

#include "base/listener.h"
#include "dns/demand.h"
#include "dns/waiting.h"
#include "vitals/figures.h"

#include <errno.h>
#include <stdlib.h>

enum {
    MAX_CONNECTIONS = 512,
    LENGTH_SIZE = 2,
    MAX_QUERY = 4096,
    GATHERED_OUTPUT = 4096, /* Replies to pipelined queries are gathered up to here, and sent together. */
    PATIENCE_MS = 10000,
};

struct connection {
    struct service *service;
    struct list link;
    struct watch watch;
    struct timer deadline;
    union endpoint peer;
    struct signature_wait wait; /* The first query of `input` stays there meanwhile. */
    uint32_t awaited;
    size_t input_length;
    size_t output_length;
    size_t output_sent;
    uint8_t input[LENGTH_SIZE + MAX_QUERY];
    uint8_t output[GATHERED_OUTPUT + LENGTH_SIZE + DNS_TCP_SIZE];
};

struct service {
    struct loop *loop;
    struct store *store;
    struct flood_guard guard;
    struct list open; /* The one that has gone longest without a reply comes first. */
    struct list spare;
    size_t ever_used; /* The pages of the others have never been touched, and cost no memory. */
    struct connection connections[MAX_CONNECTIONS];
    struct tcp_socket {
        struct listener listener;
        struct service *service;
    } sockets[];
};

static struct service *started;

static void hang_up(struct connection *connection)
{
    timer_stop(&connection->deadline);
    signature_wait_end(&connection->wait);
    loop_close(connection->service->loop, &connection->watch);
    list_remove(&connection->link);
    list_append(&connection->service->spare, &connection->link);
}

/* Only a whole reply delivered counts as progress, so trickling bytes does not hold a connection. */
static void note_progress(struct connection *connection)
{
    timer_start(connection->service->loop, &connection->deadline, PATIENCE_MS);
    list_remove(&connection->link);
    list_append(&connection->service->open, &connection->link);
}

static bool has_whole_query(struct bytes input)
{
    return input.length >= LENGTH_SIZE && input.length - LENGTH_SIZE >= load_u16(input.data);
}

static bool has_work(const struct connection *connection)
{
    return connection->output_length || has_whole_query(bytes_of(connection->input, connection->input_length));
}

/* Each of these three fails if the connection should end. */
static bool receive(struct connection *connection)
{
    ssize_t count = recv(connection->watch.fd, connection->input + connection->input_length,
                         sizeof connection->input - connection->input_length, 0);
    if (count <= 0)
        return count < 0 && errno == EAGAIN;
    connection->input_length += (size_t)count;
    return connection->input_length < LENGTH_SIZE || load_u16(connection->input) <= MAX_QUERY;
}

static bool answer(struct connection *connection)
{
    struct bytes input = bytes_of(connection->input, connection->input_length);
    if (!has_whole_query(input) || connection->wait.is_waiting)
        return true;
    const struct store_view *view = store_view_begin(connection->service->store);
    struct dns_arrival arrival = {.peer = &connection->peer, .transport = DNS_OVER_TCP, .now = floods_now()};
    while (has_whole_query(input) && connection->output_length <= GATHERED_OUTPUT) {
        struct bytes query = bytes_of(input.data + LENGTH_SIZE, load_u16(input.data));
        uint8_t *frame = connection->output + connection->output_length;
        struct dns_outcome outcome;
        size_t length =
            flood_guard_answer(&connection->service->guard, view, query, &arrival, frame + LENGTH_SIZE, &outcome);
        if (!length || signature_wait_begin(&connection->wait, &outcome.subject))
            break;
        dns_demand_note(&outcome, DNS_OVER_TCP);
        figures_count_dns_reply(frame + LENGTH_SIZE);
        put_u16(frame, (uint16_t)length);
        connection->output_length += LENGTH_SIZE + length;
        input = bytes_after(input, LENGTH_SIZE + query.length);
    }
    dns_demand_flush();
    store_view_end(connection->service->store);
    memmove(connection->input, input.data, input.length);
    connection->input_length = input.length;
    return connection->output_length || connection->wait.is_waiting;
}

static bool flush(struct connection *connection)
{
    if (!connection->output_length)
        return true;
    ssize_t count = send(connection->watch.fd, connection->output + connection->output_sent,
                         connection->output_length - connection->output_sent, MSG_NOSIGNAL);
    if (count < 0)
        return errno == EAGAIN;
    connection->output_sent += (size_t)count;
    if (connection->output_sent == connection->output_length) {
        connection->output_length = connection->output_sent = 0;
        note_progress(connection);
    }
    return true;
}

/* Nothing more is read while there is work, which holds back a client that does not take its replies. */
static void on_ready(struct watch *watch, uint32_t events)
{
    struct connection *connection = CONTAINER_OF(watch, struct connection, watch);
    if (events & EPOLLERR || !(has_work(connection) || receive(connection)) ||
        !(connection->output_length || answer(connection)) || !flush(connection)) {
        hang_up(connection);
        return;
    }
    uint32_t awaited = has_work(connection) ? EPOLLOUT : EPOLLIN;
    if (connection->wait.is_waiting && !connection->output_length)
        awaited = 0;
    if (awaited != connection->awaited && !loop_modify(connection->service->loop, watch, awaited))
        hang_up(connection);
    connection->awaited = awaited;
}

static void on_signed(struct timer *timer)
{
    struct connection *connection = CONTAINER_OF(timer, struct connection, wait.wake);
    signature_wait_end(&connection->wait);
    on_ready(&connection->watch, 0);
}

static void on_deadline(struct timer *timer)
{
    hang_up(CONTAINER_OF(timer, struct connection, deadline));
}

static struct connection *take_connection(struct service *service)
{
    if (list_is_empty(&service->spare) && service->ever_used < MAX_CONNECTIONS)
        return &service->connections[service->ever_used++];
    if (list_is_empty(&service->spare))
        hang_up(CONTAINER_OF(service->open.next, struct connection, link));
    return CONTAINER_OF(list_take_first(&service->spare), struct connection, link);
}

static void on_connection(struct listener *listener, int fd, const union endpoint *peer)
{
    struct service *service = CONTAINER_OF(listener, struct tcp_socket, listener)->service;
    struct connection *connection = take_connection(service);
    connection->service = service;
    connection->peer = *peer;
    connection->watch = (struct watch){.fd = fd, .on_ready = on_ready};
    connection->deadline = (struct timer){.on_expiry = on_deadline};
    connection->wait = (struct signature_wait){.wake.on_expiry = on_signed};
    connection->awaited = EPOLLIN;
    connection->input_length = connection->output_length = connection->output_sent = 0;
    note_progress(connection);
    if (!loop_add(service->loop, &connection->watch, EPOLLIN))
        hang_up(connection);
}

bool dns_tcp_start(struct loop *loop, struct store *store, struct flood_guard guard, const int *sockets, size_t count)
{
    struct service *service = started = calloc(1, sizeof *service + count * sizeof *service->sockets);
    if (!service)
        return false;
    service->loop = loop;
    service->store = store;
    service->guard = guard;
    list_init(&service->open);
    list_init(&service->spare);
    for (size_t i = 0; i < count; i++) {
        service->sockets[i] = (struct tcp_socket){{.on_connection = on_connection}, service};
        if (!listener_start(&service->sockets[i].listener, loop, sockets[i]))
            return false;
    }
    return true;
}

bool dns_tcp_is_idle(void)
{
    return list_is_empty(&started->open);
}
