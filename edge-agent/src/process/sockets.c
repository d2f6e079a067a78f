#include "process/sockets.h"

#include "base/log.h"
#include "process/cpus.h"
#include "process/steering.h"

#include <errno.h>
#include <netinet/tcp.h>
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

static int open_socket(const union endpoint *endpoint, int type, bool is_shared)
{
    int fd = socket(endpoint->any.sa_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    if ((endpoint->any.sa_family == AF_INET || set(fd, IPPROTO_IPV6, IPV6_V6ONLY, true)) &&
        set(fd, SOL_SOCKET, SO_REUSEPORT, is_shared) && (type == SOCK_DGRAM ? tune_udp(fd, endpoint) : tune_tcp(fd)) &&
        bind(fd, &endpoint->any, endpoint_size(endpoint)) == 0 &&
        (type == SOCK_DGRAM || !is_shared || listen(fd, BACKLOG) == 0))
        return fd;
    int error = errno;
    close(fd);
    errno = error;
    return -1;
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

static bool open_share(const union endpoint *endpoint, int type, bool is_first, int *fd)
{
    /* With SO_REUSEPORT alone, a second edge would silently take half the traffic of the first. */
    if (is_first && ((*fd = open_exclusively(endpoint, type)) < 0 || close(*fd) != 0))
        return cannot_listen(endpoint, type);
    return (*fd = open_socket(endpoint, type, true)) >= 0 || cannot_listen(endpoint, type);
}

static bool open_spectrum(const struct spectrum_options *options, bool is_first, struct server_sockets *server)
{
    if (options->count && !(server->spectrum = calloc(options->count, sizeof *server->spectrum)))
        return cannot_listen(options->endpoints, SOCK_STREAM);
    for (size_t i = 0; i < options->count; i++)
        if (!open_share(&options->endpoints[i], SOCK_STREAM, is_first, &server->spectrum[i].tcp) ||
            !open_share(&options->endpoints[i], SOCK_DGRAM, is_first, &server->spectrum[i].udp))
            return false;
    return true;
}

/* Connections inherit keep-alive, which frees those of workers that vanished. */
static bool open_control(const union endpoint *endpoint, int *fd)
{
    return ((*fd = open_exclusively(endpoint, SOCK_STREAM)) >= 0 && set(*fd, SOL_SOCKET, SO_KEEPALIVE, true) &&
            set(*fd, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_SECONDS) &&
            set(*fd, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_SECONDS) &&
            set(*fd, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES) && listen(*fd, BACKLOG) == 0) ||
           cannot_listen(endpoint, SOCK_STREAM);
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

static void size_udp_buffers(const struct config *config, const struct sockets *sockets)
{
    int granted = config->udp_buffer;
    for (size_t core = 0; core < config->cores; core++)
        for (size_t i = 0; i < config->dns.count; i++)
            granted = size_buffers(sockets->servers[core].dns_udp[i], config->udp_buffer);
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
    for (size_t core = 0; core < config->cores; core++) {
        struct server_sockets *server = &sockets->servers[core];
        for (size_t i = 0; i < config->dns.count; i++)
            if (!open_share(&config->dns.items[i], SOCK_DGRAM, core == 0, &server->dns_udp[i]) ||
                !open_share(&config->dns.items[i], SOCK_STREAM, core == 0, &server->dns_tcp[i]) ||
                !set(server->dns_tcp[i], SOL_SOCKET, SO_SNDBUF, DNS_TCP_BUFFER))
                return false;
        for (size_t i = 0; i < config->http.count; i++)
            if (!open_share(&config->http.items[i], SOCK_STREAM, core == 0, &server->http[i]))
                return false;
        for (size_t i = 0; i < config->https.count; i++)
            if (!open_share(&config->https.items[i], SOCK_STREAM, core == 0, &server->https[i]))
                return false;
        if (!open_spectrum(&config->spectrum, core == 0, server) || !open_line(&server->line))
            return false;
    }
    size_udp_buffers(config, sockets);
    return (!config->steers_by_cpu || steer_udp(config, sockets)) && open_control(&config->control, &sockets->control);
}

static void close_all(const int *fds, size_t count)
{
    for (size_t i = 0; i < count; i++)
        close(fds[i]);
}

void sockets_keep(const struct config *config, const struct sockets *sockets, enum sharer sharer, size_t core)
{
    if (sharer != SHARER_CONTROL)
        close(sockets->control);
    for (const struct server_sockets *server = sockets->servers; server < sockets->servers + config->cores; server++) {
        bool is_own = server == &sockets->servers[core];
        if (!is_own || sharer != SHARER_KEYHOLDER)
            close(server->line.keyholder_end);
        if (is_own && sharer == SHARER_SERVER)
            continue;
        close_all((int[]){server->line.server_end, server->line.alarm}, 2);
        close_all(server->dns_udp, config->dns.count);
        close_all(server->dns_tcp, config->dns.count);
        close_all(server->http, config->http.count);
        close_all(server->https, config->https.count);
        for (size_t i = 0; i < config->spectrum.count; i++)
            close_all((int[]){server->spectrum[i].tcp, server->spectrum[i].udp}, 2);
    }
}
