#include "http/origin/dns_client.h"

#include "base/log.h"

#include <ares.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FIRST_TRY_MS = 1000,
    TRIES = 2,
    MAX_SOCKETS = 16,
};

struct dns_socket {
    struct watch watch; /* Its fd is -1 while the slot is free. */
    struct dns_client *client;
};

struct dns_client {
    struct loop *loop;
    ares_channel channel;
    struct timer retry;
    struct dns_socket sockets[MAX_SOCKETS];
};

static void schedule_retry(struct dns_client *client)
{
    struct timeval wait;
    if (ares_timeout(client->channel, NULL, &wait))
        timer_start(client->loop, &client->retry, (uint64_t)wait.tv_sec * 1000 + (uint64_t)wait.tv_usec / 1000 + 1);
    else
        timer_stop(&client->retry);
}

static void on_retry(struct timer *timer)
{
    struct dns_client *client = CONTAINER_OF(timer, struct dns_client, retry);
    ares_process_fd(client->channel, ARES_SOCKET_BAD, ARES_SOCKET_BAD);
    schedule_retry(client);
}

static void on_ready(struct watch *watch, uint32_t events)
{
    struct dns_client *client = CONTAINER_OF(watch, struct dns_socket, watch)->client;
    ares_process_fd(client->channel, events & (EPOLLIN | EPOLLERR | EPOLLHUP) ? watch->fd : ARES_SOCKET_BAD,
                    events & EPOLLOUT ? watch->fd : ARES_SOCKET_BAD);
    schedule_retry(client);
}

static struct watch *find_watch(struct dns_client *client, int fd)
{
    for (size_t i = 0; i < MAX_SOCKETS; i++)
        if (client->sockets[i].watch.fd == fd)
            return &client->sockets[i].watch;
    return NULL;
}

/* A socket that cannot be watched leaves its queries to time out. */
static void on_socket_state(void *data, ares_socket_t fd, int wants_to_read, int wants_to_write)
{
    struct dns_client *client = data;
    uint32_t events = (wants_to_read ? EPOLLIN : 0) | (wants_to_write ? EPOLLOUT : 0);
    struct watch *watch = find_watch(client, fd);
    if (watch && events) {
        loop_modify(client->loop, watch, events);
    } else if (watch) {
        loop_remove(client->loop, watch);
        watch->fd = -1;
    } else if (events && (watch = find_watch(client, -1))) {
        watch->fd = fd;
        if (!loop_add(client->loop, watch, events))
            watch->fd = -1;
    }
}

static int open_channel(struct dns_client *client, const union endpoint *server)
{
    struct ares_options options = {
        .flags = ARES_FLAG_NOSEARCH | ARES_FLAG_NOALIASES,
        .timeout = FIRST_TRY_MS,
        .tries = TRIES,
        .lookups = "b",
        .sock_state_cb = on_socket_state,
        .sock_state_cb_data = client,
    };
    int chosen = ARES_OPT_FLAGS | ARES_OPT_TIMEOUTMS | ARES_OPT_TRIES | ARES_OPT_LOOKUPS | ARES_OPT_DOMAINS |
                 ARES_OPT_SOCK_STATE_CB;
#ifdef ARES_OPT_QUERY_CACHE
    chosen |= ARES_OPT_QUERY_CACHE; /* Off: it would defeat asking again after a failed connect. */
#endif
    int status = ares_library_init(ARES_LIB_INIT_ALL);
    if (status == ARES_SUCCESS)
        status = ares_init_options(&client->channel, &options, chosen);
    if (status == ARES_SUCCESS && server) {
        char text[ENDPOINT_TEXT_SIZE];
        status = ares_set_servers_ports_csv(client->channel, endpoint_format(server, text));
    }
    return status;
}

struct dns_client *dns_client_create(struct loop *loop, const union endpoint *server)
{
    struct dns_client *client = calloc(1, sizeof *client);
    int status = client ? open_channel(client, server) : ARES_ENOMEM;
    if (status != ARES_SUCCESS) {
        log_error("cannot set up the resolver: %s", ares_strerror(status));
        free(client);
        return NULL;
    }
    client->loop = loop;
    client->retry.on_expiry = on_retry;
    for (size_t i = 0; i < MAX_SOCKETS; i++)
        client->sockets[i] = (struct dns_socket){.watch = {.fd = -1, .on_ready = on_ready}, .client = client};
    return client;
}

static void shorten_ttl(struct dns_finding *finding, int ttl)
{
    if (ttl < 0 || (uint32_t)ttl < finding->ttl)
        finding->ttl = ttl < 0 ? 0 : (uint32_t)ttl;
}

static void collect(struct dns_finding *finding, const struct ares_addrinfo_node *node, int family)
{
    struct address_set *set = &finding->addresses;
    for (size_t limit = set->count + MAX_ADDRESSES_OF_A_FAMILY; node && set->count < limit; node = node->ai_next) {
        union endpoint endpoint;
        if (node->ai_family != family || node->ai_addrlen > sizeof endpoint)
            continue;
        memcpy(&endpoint, node->ai_addr, node->ai_addrlen);
        set->items[set->count++] = endpoint_address(&endpoint);
        shorten_ttl(finding, node->ai_ttl);
    }
}

static void on_answer(void *data, int status, int timeouts, struct ares_addrinfo *answer)
{
    (void)timeouts;
    struct dns_finding finding = {
        .ttl = UINT32_MAX,
        .is_definite = status == ARES_SUCCESS || status == ARES_ENOTFOUND || status == ARES_ENODATA,
    };
    if (answer) {
        collect(&finding, answer->nodes, AF_INET);
        finding.addresses.ipv4_count = finding.addresses.count;
        collect(&finding, answer->nodes, AF_INET6);
        for (const struct ares_addrinfo_cname *alias = answer->cnames; alias; alias = alias->next)
            shorten_ttl(&finding, alias->ttl);
        ares_freeaddrinfo(answer);
    }
    struct dns_question *question = data;
    question->on_finding(question, &finding);
}

void dns_client_ask(struct dns_client *client, struct bytes name, struct dns_question *question)
{
    char absolute[256];
    snprintf(absolute, sizeof absolute, "%.*s.", (int)name.length, (const char *)name.data);
    const struct ares_addrinfo_hints hints = {.ai_family = AF_UNSPEC, .ai_flags = ARES_AI_NOSORT};
    ares_getaddrinfo(client->channel, absolute, NULL, &hints, on_answer, question);
    schedule_retry(client);
}
