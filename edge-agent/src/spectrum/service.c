#include "spectrum/service.h"

#include "base/listener.h"
#include "spectrum/flows.h"
#include "spectrum/relay.h"

#include <stdlib.h>

enum {
    CONNECTIONS_FOR_A_PIPE = 128
};

struct entrance {
    struct listener listener;
    struct flow_entrance datagrams;
};

static struct {
    struct relays relays;
    struct flows *flows;
    struct entrance *entrances;
    size_t entrance_count;
} service;

static size_t most_sessions(uint32_t connections)
{
    return (connections + 1) / 2;
}

static size_t most_pipes(uint32_t connections)
{
    return connections / CONNECTIONS_FOR_A_PIPE + 1;
}

static void on_connection(struct listener *listener, int fd, const union endpoint *peer)
{
    (void)listener;
    relay_start(&service.relays, fd, peer);
}

/* A quarter is for flows and pipes: a little over half a descriptor for each connection, which has two of its own. */
uint64_t spectrum_leaves(const struct spectrum_options *options, uint64_t descriptors)
{
    if (!options->count)
        return descriptors;
    uint64_t unbound = descriptors > 2 * options->count ? descriptors - 2 * options->count : 0;
    return unbound - unbound / 4;
}

bool spectrum_start(struct proxy *proxy, const struct spectrum_options *options, const struct spectrum_sockets *sockets)
{
    uint32_t connections = proxy->options.limits.connections;
    service.flows = flows_create(proxy, options, most_sessions(connections));
    service.entrances = calloc(options->count, sizeof *service.entrances);
    if (!service.flows || !service.entrances)
        return false;
    service.entrance_count = options->count;
    sessions_init(&service.relays.sessions, proxy, most_sessions(connections));
    service.relays.pipes.limit = most_pipes(connections);
    service.relays.timeout_seconds = options->timeout_seconds;
    for (size_t i = 0; i < options->count; i++) {
        struct entrance *entrance = &service.entrances[i];
        entrance->listener.on_connection = on_connection;
        relay_tune_socket(sockets[i].tcp, options->timeout_seconds);
        if (!listener_start(&entrance->listener, proxy->loop, sockets[i].tcp) ||
            !flows_listen(service.flows, &entrance->datagrams, sockets[i].udp, &options->endpoints[i]))
            return false;
    }
    return true;
}

void spectrum_stop_reading(struct loop *loop)
{
    for (size_t i = 0; i < service.entrance_count; i++)
        loop_remove(loop, &service.entrances[i].datagrams.watch);
}

void spectrum_close_unused(struct loop *loop)
{
    for (size_t i = 0; i < service.entrance_count; i++) {
        struct flow_entrance *entrance = &service.entrances[i].datagrams;
        if (entrance->watch.fd >= 0 && !entrance->flow_count)
            loop_close(loop, &entrance->watch);
    }
}
