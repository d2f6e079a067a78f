#include "http/connection.h"

#include "tls/client_certificate.h"
#include "vitals/figures.h"

#include <stdlib.h>
#include <unistd.h>

struct connection *connection_accept(struct proxy *proxy, int fd, const union endpoint *peer)
{
    struct connection *connection = malloc(sizeof *connection);
    if (!connection) {
        close(fd);
        return NULL;
    }
    *connection = (struct connection){.proxy = proxy};
    if (!stream_open(&connection->stream, proxy->loop, fd, NULL)) {
        free(connection);
        return NULL;
    }
    connection->peer = ip_address_unmapped(endpoint_address(peer));
    ip_address_format(&connection->peer, connection->address);
    proxy->visitor_count++;
    figure_add(&server_figures->connections, 1);
    return connection;
}

void connection_adopt(struct connection *connection, struct timer *wake, void (*evict)(struct timer *wake))
{
    connection->stream.wake = wake;
    connection->evict = evict;
    connection_set_waiting(connection, false);
}

void connection_set_waiting(struct connection *connection, bool is_waiting)
{
    list_remove(&connection->among_waiting);
    if (is_waiting)
        list_append(&connection->proxy->waiting_visitors, &connection->among_waiting);
}

void connection_close(struct connection *connection, void (*close_stream)(struct stream *))
{
    close_stream(&connection->stream);
    client_certificate_destroy(connection->tls.client_certificate);
    list_remove(&connection->among_waiting);
    connection->proxy->visitor_count--;
    figure_set(&server_figures->connections, server_figures->connections - 1);
    free(connection);
}

bool connection_evict_one(struct proxy *proxy)
{
    if (list_is_empty(&proxy->waiting_visitors))
        return false;
    struct connection *connection = CONTAINER_OF(proxy->waiting_visitors.next, struct connection, among_waiting);
    connection->evict(connection->stream.wake);
    return true;
}
