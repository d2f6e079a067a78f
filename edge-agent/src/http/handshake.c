#include "http/handshake.h"

#include "http/h1/visitor.h"
#include "http/h2/visitor.h"
#include "tls/negotiation.h"

#include <openssl/err.h>
#include <openssl/sslerr.h>
#include <stdlib.h>
#include <sys/socket.h>

struct handshake {
    struct connection *connection;
    struct negotiation negotiation;
    struct timer wake;
    struct timer deadline;
};

static void destroy(struct handshake *handshake)
{
    negotiation_clear(&handshake->negotiation);
    timer_stop(&handshake->wake);
    timer_stop(&handshake->deadline);
    free(handshake);
}

static void give_up(struct handshake *handshake)
{
    connection_close(handshake->connection, stream_close);
    destroy(handshake);
}

static void hand_over(struct handshake *handshake)
{
    struct connection *connection = handshake->connection;
    if (!negotiation_conclude(&handshake->negotiation, connection->stream.tls, &connection->tls)) {
        give_up(handshake);
        return;
    }
    destroy(handshake);
    if (connection->tls.is_http2)
        h2_visitor_start(connection);
    else
        visitor_start(connection);
}

static void explain_if_plain_http(const struct stream *stream)
{
    static const char answer[] = "HTTP/1.1 400 Bad Request\r\nContent-Type: text/plain\r\nContent-Length: 42\r\n"
                                 "Connection: close\r\n\r\nThis port speaks HTTPS, and was sent HTTP.";
    if (ERR_GET_LIB(stream->tls_error) == ERR_LIB_SSL && ERR_GET_REASON(stream->tls_error) == SSL_R_HTTP_REQUEST)
        send(stream->watch.fd, answer, sizeof answer - 1, MSG_NOSIGNAL);
}

/* A browser keeps the handshake waiting while its user picks a certificate, or types the PIN of a card. */
static void allow_for_a_person(struct handshake *handshake)
{
    struct proxy *proxy = handshake->connection->proxy;
    if (proxy->options.timeouts.visitor > proxy->options.timeouts.handshake)
        timer_start(proxy->loop, &handshake->deadline, proxy->options.timeouts.visitor);
}

static void on_wake(struct timer *timer)
{
    struct handshake *handshake = CONTAINER_OF(timer, struct handshake, wake);
    struct stream *stream = &handshake->connection->stream;
    /* A connection that says nothing costs no TLS. */
    if (!stream->tls && !stream->is_readable)
        return;
    if (!stream->tls &&
        !stream_start_tls(stream, negotiation_start(&handshake->negotiation, &handshake->connection->proxy->tls))) {
        give_up(handshake);
        return;
    }
    enum handshake_status status = stream_shake_hands(stream);
    if (status == HANDSHAKE_PAUSED && negotiation_answer_hello(&handshake->negotiation, stream->tls)) {
        if (handshake->negotiation.terms.was_asked_for_certificate)
            allow_for_a_person(handshake);
        status = stream_shake_hands(stream);
    }

    if (status == HANDSHAKE_DONE) {
        hand_over(handshake);
    } else if (status == HANDSHAKE_FAILED || stream->has_error) {
        explain_if_plain_http(stream);
        give_up(handshake);
    }
}

static void on_deadline(struct timer *timer)
{
    give_up(CONTAINER_OF(timer, struct handshake, deadline));
}

static void on_eviction(struct timer *wake)
{
    give_up(CONTAINER_OF(wake, struct handshake, wake));
}

void handshake_start(struct connection *connection)
{
    struct handshake *handshake = malloc(sizeof *handshake);
    if (!handshake) {
        connection_close(connection, stream_close);
        return;
    }
    *handshake =
        (struct handshake){.connection = connection, .wake.on_expiry = on_wake, .deadline.on_expiry = on_deadline};
    connection->is_secure = true;
    connection_adopt(connection, &handshake->wake, on_eviction);
    connection_set_waiting(connection, true);
    timer_start(connection->proxy->loop, &handshake->deadline, connection->proxy->options.timeouts.handshake);
}
