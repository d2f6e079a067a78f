#include "control/service.h"

#include "base/listener.h"
#include "base/log.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_STRANGERS = 256,
    MAX_WORKERS = 64,
    HANDSHAKE_MS = 10000,
    STALL_MS = 60000,
    STEPS_PER_TURN = 32, /* A step moves at most one TLS record, so a large transfer takes turns with small ones. */
};

/* Strangers and workers are counted apart, so that no flood of the former can push out one of the latter. */
struct group {
    struct list members; /* The longest silent comes first. */
    size_t count;
    size_t limit;
};

struct service {
    struct listener listener;
    struct control control;
    struct group strangers;
    struct group workers;
    uint64_t accepted;
    struct fence fence;
};

enum phase {
    SHAKING_HANDS,
    READING_LENGTH,
    READING_REQUEST,
    WRITING_REPLY,
};

struct connection {
    struct service *service;
    struct group *group;
    struct list link;
    struct watch watch;
    struct timer deadline;
    struct timer next_turn;
    union endpoint peer;
    uint64_t number;
    SSL *tls;
    uint64_t renewals; /* How many there had been when the peer was last verified. */
    enum phase phase;
    uint8_t length[CONTROL_LENGTH_SIZE];
    struct arena arena;
    uint8_t *message; /* What this phase reads or writes. */
    size_t message_size;
    size_t done;
};

static void leave_group(struct connection *connection)
{
    if (connection->group)
        connection->group->count--;
    list_remove(&connection->link);
}

/* `reason` is NULL for an end that is not worth a line in the log. */
static void hang_up(struct connection *connection, const char *reason)
{
    char peer[ENDPOINT_TEXT_SIZE];
    if (reason)
        log_warning("closed the connection from %s: %s", endpoint_format(&connection->peer, peer), reason);
    leave_group(connection);
    timer_stop(&connection->deadline);
    timer_stop(&connection->next_turn);
    SSL_free(connection->tls);
    loop_close(connection->service->listener.loop, &connection->watch);
    arena_clear(&connection->arena);
    free(connection);
}

static void join_group(struct connection *connection, struct group *group)
{
    leave_group(connection);
    if (group->count == group->limit)
        hang_up(CONTAINER_OF(list_take_first(&group->members), struct connection, link), "there are too many");
    connection->group = group;
    group->count++;
    list_append(&group->members, &connection->link);
}

static void enter_phase(struct connection *connection, enum phase phase, struct bytes message)
{
    connection->phase = phase;
    connection->message = (uint8_t *)message.data;
    connection->message_size = message.length;
    connection->done = 0;
}

static void await_request(struct connection *connection)
{
    arena_clear(&connection->arena);
    timer_stop(&connection->deadline);
    join_group(connection, &connection->service->workers);
    enter_phase(connection, READING_LENGTH, bytes_of(connection->length, sizeof connection->length));
}

/* A renewal that drops an authority ends the connections that rest on it. */
static bool is_still_welcome(struct connection *connection)
{
    const struct identity *identity = connection->service->control.identity;
    bool is_unchanged = connection->renewals == identity->renewals;
    connection->renewals = identity->renewals;
    return is_unchanged || control_tls_trusts_peer(identity->tls, connection->tls);
}

/* Goes on from a phase that is complete. Returns why it cannot, or NULL. */
static const char *finish_phase(struct connection *connection)
{
    if (connection->phase == READING_LENGTH) {
        size_t size = load_u32(connection->length);
        uint8_t *room = size && size <= CONTROL_MAX_MESSAGE ? arena_allocate(&connection->arena, size) : NULL;
        enter_phase(connection, READING_REQUEST, bytes_of(room, size));
        return room ? NULL : "a request is empty or too large";
    }
    if (connection->phase == READING_REQUEST) {
        if (!is_still_welcome(connection))
            return "its authority is no longer trusted";
        connection->service->fence.asking = connection->number;
        struct bytes request = bytes_of(connection->message, connection->message_size);
        enter_phase(connection, WRITING_REPLY,
                    control_respond(&connection->service->control, request, &connection->arena));
        return connection->message_size ? NULL : "a request has no answer";
    }
    await_request(connection);
    return NULL;
}

/* Returns what OpenSSL does: positive after progress. */
static int transfer(struct connection *connection)
{
    if (connection->phase == SHAKING_HANDS)
        return SSL_accept(connection->tls);
    uint8_t *place = connection->message + connection->done;
    int wanted = (int)(connection->message_size - connection->done);
    int moved = connection->phase == WRITING_REPLY ? SSL_write(connection->tls, place, wanted)
                                                   : SSL_read(connection->tls, place, wanted);
    if (moved > 0) {
        connection->done += (size_t)moved;
        timer_start(connection->service->listener.loop, &connection->deadline, STALL_MS);
    }
    return moved;
}

static void wait_or_hang_up(struct connection *connection, int result)
{
    int error = SSL_get_error(connection->tls, result);
    if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE)
        return;
    const char *reason = control_tls_failure();
    long verdict = SSL_get_verify_result(connection->tls);
    if (verdict != X509_V_OK)
        reason = X509_verify_cert_error_string(verdict);
    hang_up(connection, error == SSL_ERROR_SSL ? reason : NULL);
}

static void advance(struct connection *connection)
{
    for (int step = 0; step < STEPS_PER_TURN; step++) {
        int result = transfer(connection);
        if (result <= 0) {
            wait_or_hang_up(connection, result);
            return;
        }
        const char *fault = connection->done == connection->message_size ? finish_phase(connection) : NULL;
        if (fault) {
            hang_up(connection, fault);
            return;
        }
        /* With the reply sent, others come first: the next request may be as slow as this one. */
        if (connection->phase == READING_LENGTH && !connection->done)
            break;
    }
    timer_start(connection->service->listener.loop, &connection->next_turn, 0);
}

static void on_ready(struct watch *watch, uint32_t events)
{
    (void)events;
    advance(CONTAINER_OF(watch, struct connection, watch));
}

static void on_next_turn(struct timer *timer)
{
    advance(CONTAINER_OF(timer, struct connection, next_turn));
}

static void on_deadline(struct timer *timer)
{
    hang_up(CONTAINER_OF(timer, struct connection, deadline), "it stalled");
}

static void on_connection(struct listener *listener, int fd, const union endpoint *peer)
{
    struct service *service = CONTAINER_OF(listener, struct service, listener);
    struct connection *connection = malloc(sizeof *connection);
    if (!connection) {
        close(fd);
        return;
    }
    *connection = (struct connection){
        .service = service,
        .watch = {.fd = fd, .on_ready = on_ready},
        .deadline = {.on_expiry = on_deadline},
        .next_turn = {.on_expiry = on_next_turn},
        .peer = *peer,
        .number = ++service->accepted,
        .tls = SSL_new(service->control.identity->tls),
        .renewals = service->control.identity->renewals,
        .arena = arena_with_limit(CONTROL_ARENA_LIMIT),
    };
    join_group(connection, &service->strangers);
    timer_start(listener->loop, &connection->deadline, HANDSHAKE_MS);
    if (!connection->tls || !SSL_set_fd(connection->tls, fd) ||
        !loop_add(listener->loop, &connection->watch, EPOLLIN | EPOLLOUT | EPOLLET))
        hang_up(connection, "out of memory");
}

bool control_service_start(struct loop *loop, const struct control *control, int listening_socket)
{
    static struct service service;
    service = (struct service){
        .listener.on_connection = on_connection,
        .control = *control,
        .strangers.limit = MAX_STRANGERS,
        .workers.limit = MAX_WORKERS,
    };
    service.control.fence = &service.fence;
    list_init(&service.strangers.members);
    list_init(&service.workers.members);
    return listener_start(&service.listener, loop, listening_socket);
}
