/*
 * A visitor's connection, whoever is in charge of it: the handshake, HTTP/1 or HTTP/2. From accepting to closing it
 * counts against the limit on connections.
 */
#pragma once

#include "http/proxy.h"
#include "tls/terms.h"

/* How often in a row an origin has redirected one address to itself. */
struct redirect_run {
    uint32_t address_hash;
    uint32_t length;
};

struct connection {
    struct proxy *proxy;
    struct stream stream;
    struct ip_address peer;
    char address[INET6_ADDRSTRLEN]; /* The peer's. */
    uint16_t port;                  /* The edge's. */
    bool is_secure;
    struct tls_terms tls; /* If it is secure. */
    struct redirect_run redirects;

    void (*evict)(struct timer *wake);
    struct list among_waiting;
};

/* Takes over the socket. NULL on failure. Adopt it or close it before returning to the loop. */
struct connection *connection_accept(struct proxy *proxy, int fd, const union endpoint *peer);

/*
 * Puts an owner in charge. The stream's events start `wake`, but after a handshake there may be input that no event
 * will announce. `evict` is given `wake` to find the owner by, and must close the connection before it returns.
 */
void connection_adopt(struct connection *connection, struct timer *wake, void (*evict)(struct timer *wake));

/* Only one that is waiting, with no request under way, is evicted. Each call with `true` makes it the last to go. */
void connection_set_waiting(struct connection *connection, bool is_waiting);

/* Frees it. `close_stream` is stream_close or stream_reset. Its exchanges must be destroyed first. */
void connection_close(struct connection *connection, void (*close_stream)(struct stream *));

/* Closes the connection that has waited longest. Fails if none is waiting. */
bool connection_evict_one(struct proxy *proxy);
