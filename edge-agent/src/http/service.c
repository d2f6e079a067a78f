#include "http/service.h"

#include "balancing/pools.h"
#include "base/listener.h"
#include "base/log.h"
#include "cache_rules/policy.h"
#include "delivery/stored.h"
#include "http/h1/visitor.h"
#include "http/h2/visitor.h"
#include "http/handshake.h"
#include "spectrum/service.h"
#include "traffic/stored.h"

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
    bool is_secure;
    uint16_t port;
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
    const struct entrance *entrance = CONTAINER_OF(listener, struct entrance, listener);
    struct http_service *service = entrance->service;
    struct proxy *proxy = &service->proxy;
    bool is_full = proxy->visitor_count + proxy->extra_streams / 2 >= proxy->options.limits.connections;
    if (is_full)
        warn_of_crowding(service);
    if (is_full && !connection_evict_one(proxy)) {
        close(fd);
        return;
    }
    struct connection *connection = connection_accept(proxy, fd, peer);
    if (!connection)
        return;
    connection->port = entrance->port;
    if (entrance->is_secure)
        handshake_start(connection);
    else
        visitor_start(connection);
}

/* An eighth of the descriptors is left for DNS over TCP and the rest of the server. */
static void fit_to_descriptors(struct http_limits *limits, const struct spectrum_options *spectrum)
{
    struct rlimit descriptors = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    uint32_t wanted = limits->connections;
    http_limits_fit(limits, spectrum_leaves(spectrum, descriptors.rlim_cur - descriptors.rlim_cur / 8));
    if (limits->connections < wanted)
        log_info("the limit on open files leaves room for %u HTTP connections", limits->connections);
}

static bool set_up_firewall(struct proxy *proxy, const struct http_service_setup *setup, uint64_t seed)
{
    proxy->trusted_proxies = setup->trusted_proxies;
    proxy->counters = setup->counters;
    proxy->geo = setup->geo;
    list_init(&proxy->prefixes.items);
    stored_firewalls_init(&proxy->firewalls, seed);
    if (!(proxy->recorder = recorder_create(setup->loop, setup->journal)))
        log_error("no memory for recording events");
    return proxy->recorder;
}

static bool set_up_meter(struct proxy *proxy, const struct http_service_setup *setup, uint64_t seed)
{
    proxy->meter = meter_create((struct meter_setup){
        .loop = setup->loop,
        .journal = setup->journal,
        .geo = setup->geo,
        .seed = seed,
        .has_access_log = setup->access_log.directory,
        .log_privacy = setup->access_log.privacy,
    });
    if (!proxy->meter)
        log_error("no memory for counting requests");
    return proxy->meter;
}

static bool set_up(struct proxy *proxy, const struct http_service_setup *setup)
{
    uint64_t random[4];
    if (getrandom(random, sizeof random, 0) != sizeof random) {
        log_error("cannot get random numbers: %s", strerror(errno));
        return false;
    }
    proxy->ray_counter = random[0];
    proxy->secret = random[1];
    proxy->tenants.seed = proxy->pool.shelves.seed = proxy->names.table.seed = random[2];
    proxy->loop = proxy->pool.loop = proxy->names.loop = setup->loop;
    proxy->store = setup->store;
    proxy->cache = setup->cache;
    proxy->edge_name = bytes_of_text(setup->edge_name);
    proxy->options = setup->options;
    fit_to_descriptors(&proxy->options.limits, setup->spectrum);
    proxy->pool.limit = proxy->options.limits.pool;
    proxy->pool.timeout_ms = proxy->options.timeouts.pool;
    list_init(&proxy->waiting_visitors);
    list_init(&proxy->http2_visitors);
    list_init(&proxy->pool.idle.items);
    list_init(&proxy->names.all.items);
    tls_server_init(&proxy->tls, setup->store, random[2]);
    stored_traffic_init(proxy->traffic, random[2]);
    entry_cache_init(&proxy->deliveries, &stored_deliveries, random[2]);
    entry_cache_init(&proxy->error_pages, &stored_error_pages, random[2]);
    cache_policies_init(&proxy->cache_policies, random[2]);
    held_pools_init(&proxy->origin_pools, random[2]);
    if (!set_up_firewall(proxy, setup, random[2]) || !set_up_meter(proxy, setup, random[3]))
        return false;
    bool has_tls = setup->secure_socket_count || setup->spectrum->count;
    if (has_tls && !tls_server_prepare_handshakes(&proxy->tls))
        return false;
    if (has_tls && !origin_tls_start(&proxy->origin_tls, &proxy->tls, setup->roots))
        return false;
    tzset(); /* The first date would otherwise have libc open a file. */
    proxy->names.client = dns_client_create(setup->loop, setup->resolver);
    return proxy->names.client != NULL;
}

static uint16_t port_of(int fd)
{
    union endpoint endpoint = {.v6 = {0}};
    getsockname(fd, &endpoint.any, &(socklen_t){sizeof endpoint});
    return endpoint_port(&endpoint);
}

struct http_service *http_service_start(const struct http_service_setup *setup)
{
    size_t count = setup->socket_count + setup->secure_socket_count;
    struct http_service *service = calloc(1, sizeof *service + count * sizeof service->entrances[0]);
    if (!service) {
        log_error("no memory for the HTTP proxy");
        return NULL;
    }
    if (!set_up(&service->proxy, setup)) {
        free(service);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        bool is_secure = i >= setup->socket_count;
        int fd = is_secure ? setup->secure_sockets[i - setup->socket_count] : setup->sockets[i];
        struct entrance *entrance = &service->entrances[i];
        *entrance = (struct entrance){
            .listener.on_connection = on_connection,
            .service = service,
            .is_secure = is_secure,
            .port = port_of(fd),
        };
        stream_limit_unsent(fd);
        if (!listener_start(&entrance->listener, setup->loop, fd)) {
            log_error("cannot watch an HTTP socket: %s", strerror(errno));
            return NULL;
        }
    }
    if (setup->spectrum->count && !spectrum_start(&service->proxy, setup->spectrum, setup->spectrum_sockets)) {
        log_error("cannot start the TCP and UDP services: %s", strerror(errno));
        return NULL;
    }
    return service;
}

void http_service_dismiss_visitors(struct http_service *service)
{
    h2_visitors_dismiss(&service->proxy);
    meter_flush(service->proxy.meter);
    recorder_flush(service->proxy.recorder);
}

void http_service_drain(struct http_service *service)
{
    service->proxy.is_draining = true;
    h2_visitors_wake(&service->proxy);
    spectrum_stop_reading(service->proxy.loop);
}

bool http_service_leave_cache(struct http_service *service)
{
    return service->proxy.has_left_cache = !service->proxy.cache_users;
}

bool http_service_is_idle(const struct http_service *service)
{
    return !service->proxy.visitor_count;
}
