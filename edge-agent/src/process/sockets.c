#include "process/sockets.h"

#include "base/descriptor.h"
#include "base/log.h"
#include "handover/estate.h"
#include "process/cpus.h"
#include "process/steering.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    BACKLOG = 65535,           /* The kernel lowers this to net.core.somaxconn. */
    DNS_TCP_BUFFER = 64 << 10, /* Left to itself, the kernel would keep megabytes for a client that never reads. */
    BIND_ATTEMPTS = 100,
    BIND_PAUSE_US = 10000,
    KEEPALIVE_SECONDS = 20,
    KEEPALIVE_PROBES = 3,
};

static bool set(int fd, int level, int option, int value)
{
    return setsockopt(fd, level, option, &value, sizeof value) == 0;
}

static bool tune_udp(int fd, const union endpoint *endpoint)
{
    /*
     * Replies are never fragmented, whatever a forged ICMP message claims of the path: fragments are a way to poison
     * resolvers. This also spares the kernel choosing an id for each IPv4 packet.
     */
    struct ip_address address = endpoint_address(endpoint);
    bool is_wildcard = memcmp(address.bytes, &in6addr_any, sizeof address.bytes) == 0;
    if (address.length == 4)
        return set(fd, IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_PROBE) && set(fd, IPPROTO_IP, IP_PKTINFO, is_wildcard);
    return set(fd, IPPROTO_IPV6, IPV6_MTU_DISCOVER, IPV6_PMTUDISC_PROBE) &&
           set(fd, IPPROTO_IPV6, IPV6_RECVPKTINFO, is_wildcard);
}

static bool tune_tcp(int fd)
{
    return set(fd, SOL_SOCKET, SO_REUSEADDR, true) && set(fd, IPPROTO_TCP, TCP_NODELAY, true);
}

static int make_socket(const union endpoint *endpoint, int type, bool is_shared)
{
    int fd = socket(endpoint->any.sa_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return close_unless(fd >= 0 && (endpoint->any.sa_family == AF_INET || set(fd, IPPROTO_IPV6, IPV6_V6ONLY, true)) &&
                            set(fd, SOL_SOCKET, SO_REUSEPORT, is_shared) &&
                            (type == SOCK_DGRAM ? tune_udp(fd, endpoint) : tune_tcp(fd)),
                        fd);
}

static bool bind_socket(int fd, const union endpoint *endpoint, int type, bool is_shared)
{
    return bind(fd, &endpoint->any, endpoint_size(endpoint)) == 0 &&
           (type == SOCK_DGRAM || !is_shared || listen(fd, BACKLOG) == 0);
}

static int open_socket(const union endpoint *endpoint, int type, bool is_shared)
{
    int fd = make_socket(endpoint, type, is_shared);
    return close_unless(fd >= 0 && bind_socket(fd, endpoint, type, is_shared), fd);
}

/* Binds without listening. The children of an edge that was just killed may hold the port a moment longer. */
static int open_exclusively(const union endpoint *endpoint, int type)
{
    int fd = open_socket(endpoint, type, false);
    for (int attempt = 1; fd < 0 && errno == EADDRINUSE && attempt < BIND_ATTEMPTS; attempt++) {
        usleep(BIND_PAUSE_US);
        fd = open_socket(endpoint, type, false);
    }
    return fd;
}

static bool cannot_listen(const union endpoint *endpoint, int type)
{
    const char *reason = strerror(errno);
    char text[ENDPOINT_TEXT_SIZE];
    log_error("cannot listen on %s (%s): %s", endpoint_format(endpoint, text), type == SOCK_DGRAM ? "UDP" : "TCP",
              reason);
    return false;
}

/* One socket. Its label says all that a successor must agree with to claim it. */
struct place {
    const char *purpose;
    const union endpoint *endpoint;
    int type;
    size_t share;
    size_t core;
};

static const char *label_of(struct place place, char label[static HANDOVER_TEXT_SIZE])
{
    char text[ENDPOINT_TEXT_SIZE];
    snprintf(label, HANDOVER_TEXT_SIZE, "%s %s %s %zu", place.purpose, place.type == SOCK_DGRAM ? "udp" : "tcp",
             endpoint_format(place.endpoint, text), place.share);
    return label;
}

static bool hold(struct place place, int fd, enum sharer keeper)
{
    int error = errno;
    char label[HANDOVER_TEXT_SIZE];
    label_of(place, label);
    errno = error;
    return estate_hold(label, fd, keeper, place.core) || cannot_listen(place.endpoint, place.type);
}

static int claim(struct place place)
{
    char label[HANDOVER_TEXT_SIZE];
    return estate_claim(label_of(place, label), NULL);
}

/* Each of these is done to one socket of a share. */
typedef bool socket_step(struct place place, int *fd);

static bool open_shared(struct place place, int *fd)
{
    if ((*fd = claim(place)) >= 0)
        return hold(place, *fd, SHARER_SERVER);
    /* With SO_REUSEPORT alone, a second edge would silently take half the traffic of the first. */
    if (!place.share && ((*fd = open_exclusively(place.endpoint, place.type)) < 0 || close(*fd) != 0))
        return cannot_listen(place.endpoint, place.type);
    return hold(place, *fd = open_socket(place.endpoint, place.type, true), SHARER_SERVER);
}

static bool make_for_later(struct place place, int *fd)
{
    return hold(place, *fd = make_socket(place.endpoint, place.type, true), SHARER_SERVER);
}

static bool bind_now(struct place place, int *fd) // NOLINT(readability-non-const-parameter)
{
    return bind_socket(*fd, place.endpoint, place.type, true) || cannot_listen(place.endpoint, place.type);
}

static bool abandon(struct place place, int *fd)
{
    (void)place;
    estate_drop(*fd);
    *fd = -1;
    return true;
}

static bool walk_share(const struct config *config, struct sockets *sockets, size_t share, socket_step *step)
{
    size_t core = share % config->cores;
    size_t turn = share / config->cores;
    struct server_sockets *server = &sockets->servers[core];
    const struct {
        const char *purpose;
        const struct endpoints *endpoints;
        int type;
        int *fds;
    } lists[] = {
        {"dns", &config->dns, SOCK_DGRAM, server->dns_udp},
        {"dns", &config->dns, SOCK_STREAM, server->dns_tcp},
        {"http", &config->http, SOCK_STREAM, server->http},
        {"https", &config->https, SOCK_STREAM, server->https},
    };
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        const struct endpoints *endpoints = lists[list].endpoints;
        for (size_t i = 0; i < endpoints->count; i++)
            if (!step((struct place){lists[list].purpose, &endpoints->items[i], lists[list].type, share, core},
                      &lists[list].fds[turn * endpoints->count + i]))
                return false;
    }
    for (size_t i = 0; i < config->spectrum.count; i++) {
        const union endpoint *endpoint = &config->spectrum.endpoints[i];
        struct spectrum_sockets *pair = &server->spectrum[turn * config->spectrum.count + i];
        if (!step((struct place){"spectrum", endpoint, SOCK_STREAM, share, core}, &pair->tcp) ||
            !step((struct place){"spectrum", endpoint, SOCK_DGRAM, share, core}, &pair->udp))
            return false;
    }
    return true;
}

static bool make_room(const struct config *config, struct server_sockets *server, size_t shares)
{
    size_t ports = shares * config->spectrum.count;
    *server = (struct server_sockets){
        .shares = shares,
        .dns_udp = calloc(shares * MAX_ENDPOINTS, sizeof(int)),
        .dns_tcp = calloc(shares * MAX_ENDPOINTS, sizeof(int)),
        .http = calloc(shares * MAX_ENDPOINTS, sizeof(int)),
        .https = calloc(shares * MAX_ENDPOINTS, sizeof(int)),
        .spectrum = calloc(ports + 1, sizeof *server->spectrum),
        .spectrum_options = {calloc(ports + 1, sizeof(union endpoint)), ports, config->spectrum.timeout_seconds},
    };
    if (!server->dns_udp || !server->dns_tcp || !server->http || !server->https || !server->spectrum ||
        !server->spectrum_options.endpoints) {
        log_error("no memory for the sockets");
        return false;
    }
    for (size_t i = 0; i < ports; i++)
        server->spectrum_options.endpoints[i] = config->spectrum.endpoints[i % config->spectrum.count];
    return true;
}

/* Connections inherit keep-alive, which frees those of peers that vanished. */
static int open_kept_alive(const union endpoint *endpoint)
{
    int fd = open_exclusively(endpoint, SOCK_STREAM);
    return close_unless(fd >= 0 && set(fd, SOL_SOCKET, SO_KEEPALIVE, true) &&
                            set(fd, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_SECONDS) &&
                            set(fd, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_SECONDS) &&
                            set(fd, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES) && listen(fd, BACKLOG) == 0,
                        fd);
}

/* For a child other than a server. An endpoint without a family gets no socket. */
static bool open_sole(const char *purpose, const union endpoint *endpoint, enum sharer keeper, int *fd)
{
    struct place place = {purpose, endpoint, SOCK_STREAM, 0, 0};
    *fd = -1;
    if (!endpoint->any.sa_family)
        return true;
    if ((*fd = claim(place)) < 0)
        *fd = open_kept_alive(endpoint);
    return hold(place, *fd, keeper);
}

static bool open_line(struct keyholder_line *line)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0) {
        *line = (struct keyholder_line){ends[0], ends[1], eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)};
        if (line->alarm >= 0)
            return true;
    }
    log_error("cannot make a keyholder's socket: %s", strerror(errno));
    return false;
}

/* Only CAP_NET_ADMIN may exceed the system's limits. Returns the size that receiving got. */
static int size_buffers(int fd, int size)
{
    if (!set(fd, SOL_SOCKET, SO_RCVBUFFORCE, size))
        set(fd, SOL_SOCKET, SO_RCVBUF, size);
    if (!set(fd, SOL_SOCKET, SO_SNDBUFFORCE, size))
        set(fd, SOL_SOCKET, SO_SNDBUF, size);
    int doubled = 0; /* The kernel adds as much again for its own bookkeeping. */
    getsockopt(fd, SOL_SOCKET, SO_RCVBUF, &doubled, &(socklen_t){sizeof doubled});
    return doubled / 2;
}

static void size_dns_buffers(const struct config *config, const struct sockets *sockets)
{
    int granted = config->udp_buffer;
    for (const struct server_sockets *server = sockets->servers; server < sockets->servers + sockets->usable_cores;
         server++) {
        for (size_t i = 0; i < server->shares * config->dns.count; i++) {
            granted = size_buffers(server->dns_udp[i], config->udp_buffer);
            set(server->dns_tcp[i], SOL_SOCKET, SO_SNDBUF, DNS_TCP_BUFFER);
        }
    }
    if (granted < config->udp_buffer)
        log_warning("net.core.rmem_max keeps the DNS sockets' buffers at %d KiB, not %d", granted >> 10,
                    config->udp_buffer >> 10);
}

/* The kernel numbers a port's sockets in the order of binding, which holds since none is ever closed. */
static bool steer_udp(const struct config *config, const struct sockets *sockets)
{
    size_t cpus[MAX_CORES];
    for (size_t core = 0; core < config->cores; core++)
        cpus[core] = cpus_choose(config->name, config->cores, core);
    for (size_t i = 0; i < config->dns.count; i++) {
        if (!steer_by_cpu(sockets->servers[0].dns_udp[i], cpus, config->cores)) {
            log_error("cannot steer datagrams by CPU: %s", strerror(errno));
            return false;
        }
    }
    return true;
}

bool sockets_open(const struct config *config, struct sockets *sockets)
{
    size_t cores = config->cores;
    size_t bound = sockets->inherited_shares ? sockets->inherited_shares : cores;
    sockets->shares = bound > cores ? bound : cores;
    sockets->usable_cores = bound < cores ? bound : cores;
    for (size_t core = 0; core < cores; core++)
        if (!make_room(config, &sockets->servers[core], (sockets->shares - core + cores - 1) / cores) ||
            !open_line(&sockets->servers[core].line))
            return false;
    for (size_t share = 0; share < sockets->shares; share++)
        if (!walk_share(config, sockets, share, share < bound ? open_shared : make_for_later))
            return false;
    if (!sockets->inherited_shares) {
        size_dns_buffers(config, sockets);
        if (config->steers_by_cpu && !steer_udp(config, sockets))
            return false;
    }
    return open_sole("control", &config->control, SHARER_CONTROL, &sockets->control) &&
           open_sole("metrics", &config->metrics, SHARER_EXPORTER, &sockets->metrics);
}

void sockets_settle(const struct config *config, struct sockets *sockets)
{
    while (sockets->usable_cores < config->cores && walk_share(config, sockets, sockets->usable_cores, bind_now))
        sockets->usable_cores++;
    for (size_t share = sockets->usable_cores; share < config->cores; share++) {
        walk_share(config, sockets, share, abandon);
        sockets->shares--;
    }
    size_dns_buffers(config, sockets);
    for (size_t i = 0; !config->steers_by_cpu && i < config->dns.count; i++)
        set(sockets->servers[0].dns_udp[i], SOL_SOCKET, SO_DETACH_REUSEPORT_BPF, 0);
    if (config->steers_by_cpu)
        steer_udp(config, sockets);
}

void sockets_close_listening(void)
{
    estate_drop_all_of(SHARER_SERVER);
    estate_drop_all_of(SHARER_CONTROL);
    estate_drop_all_of(SHARER_EXPORTER);
}

void sockets_keep(const struct config *config, const struct sockets *sockets, enum sharer sharer, size_t core)
{
    for (size_t other = 0; other < config->cores; other++) {
        const struct keyholder_line *line = &sockets->servers[other].line;
        if (other != core || sharer != SHARER_KEYHOLDER)
            close(line->keyholder_end);
        if (other != core || sharer != SHARER_SERVER) {
            close(line->server_end);
            close(line->alarm);
        }
    }
}
