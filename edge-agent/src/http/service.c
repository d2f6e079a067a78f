#include "http/service.h"

#include "base/listener.h"
#include "base/log.h"
#include "http/h1/visitor.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
    WARNING_INTERVAL_MS = 60 * 1000
};

struct entrance {
    struct listener listener;
    struct http_service *service;
};

struct http_service {
    struct proxy proxy;
    uint64_t next_warning_at;
    struct entrance entrances[];
};

static void warn_of_crowding(struct http_service *service)
{
    uint64_t now = loop_now(service->proxy.loop);
    if (now < service->next_warning_at)
        return;
    service->next_warning_at = now + WARNING_INTERVAL_MS;
    log_warning("at the limit of %u HTTP connections: closing idle ones, or else new ones",
                service->proxy.options.limits.connections);
}

static void on_connection(struct listener *listener, int fd, const union endpoint *peer)
{
    struct http_service *service = CONTAINER_OF(listener, struct entrance, listener)->service;
    struct proxy *proxy = &service->proxy;
    bool is_full = proxy->visitor_count >= proxy->options.limits.connections;
    if (is_full)
        warn_of_crowding(service);
    if (is_full && !visitor_evict(proxy))
        close(fd);
    else
        visitor_accept(proxy, fd, peer);
}

/* An eighth of the descriptors is left for DNS over TCP and the rest of the server. */
static void fit_to_descriptors(struct http_limits *limits)
{
    struct rlimit descriptors = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    uint32_t wanted = limits->connections;
    http_limits_fit(limits, descriptors.rlim_cur - descriptors.rlim_cur / 8);
    if (limits->connections < wanted)
        log_info("the limit on open files leaves room for %u HTTP connections", limits->connections);
}

static bool set_up(struct proxy *proxy, const struct http_service_setup *setup)
{
    uint64_t random[3];
    if (getrandom(random, sizeof random, 0) != sizeof random) {
        log_error("cannot get random numbers: %s", strerror(errno));
        return false;
    }
    proxy->ray_counter = random[0];
    proxy->secret = random[1];
    proxy->tenants.seed = proxy->pool.shelves.seed = proxy->names.table.seed = random[2];
    proxy->loop = proxy->pool.loop = proxy->names.loop = setup->loop;
    proxy->store = setup->store;
    proxy->edge_name = bytes_of_text(setup->edge_name);
    proxy->options = setup->options;
    fit_to_descriptors(&proxy->options.limits);
    proxy->pool.limit = proxy->options.limits.pool;
    proxy->pool.timeout_ms = proxy->options.timeouts.pool;
    list_init(&proxy->waiting_visitors);
    list_init(&proxy->pool.idle.items);
    list_init(&proxy->names.all.items);
    tzset(); /* The first date would otherwise have libc open a file. */
    proxy->names.client = dns_client_create(setup->loop, setup->resolver);
    return proxy->names.client != NULL;
}

struct http_service *http_service_start(const struct http_service_setup *setup)
{
    struct http_service *service = calloc(1, sizeof *service + setup->socket_count * sizeof service->entrances[0]);
    if (!service) {
        log_error("no memory for the HTTP proxy");
        return NULL;
    }
    if (!set_up(&service->proxy, setup)) {
        free(service);
        return NULL;
    }
    for (size_t i = 0; i < setup->socket_count; i++) {
        struct entrance *entrance = &service->entrances[i];
        *entrance = (struct entrance){.listener.on_connection = on_connection, .service = service};
        stream_limit_unsent(setup->sockets[i]);
        if (!listener_start(&entrance->listener, setup->loop, setup->sockets[i])) {
            log_error("cannot watch an HTTP socket: %s", strerror(errno));
            return NULL;
        }
    }
    return service;
}
