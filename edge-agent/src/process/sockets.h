/* The listening sockets. The supervisor keeps them open, so queries and connections queue while a child restarts. */
#pragma once

#include "keys/protocol.h"
#include "process/config.h"
#include "process/sharer.h"

/* A share is a socket for each address in the configuration. These arrays hold a server's shares one after another. */
struct server_sockets {
    size_t shares;
    int *dns_udp;
    int *dns_tcp;
    int *http;
    int *https;
    struct spectrum_sockets *spectrum;
    struct spectrum_options spectrum_options; /* With an endpoint for each of those. */
    struct keyholder_line line;
};

/*
 * There is a share for each server. A successor with fewer cores spreads all that it inherits over them, since closing
 * a socket would lose its queue. One with more binds the new shares only once it is sure to serve them.
 */
struct sockets {
    size_t inherited_shares; /* Set it before sockets_open. */
    size_t shares;
    size_t usable_cores; /* Those whose sockets are bound. */
    int control;
    int metrics; /* -1 without `--metrics`. */
    struct server_sockets servers[MAX_CORES];
};

/* Logs why it fails. */
bool sockets_open(const struct config *config, struct sockets *sockets);

/* For a successor that has taken over: does what would have disturbed the predecessor. Logs what fails. */
void sockets_settle(const struct config *config, struct sockets *sockets);

/* For an edge that drains. Its servers close their own. */
void sockets_close_listening(void);

/* In a child: closes the lines between other servers and keyholders. The estate closes the listening sockets. */
void sockets_keep(const struct config *config, const struct sockets *sockets, enum sharer sharer, size_t core);
