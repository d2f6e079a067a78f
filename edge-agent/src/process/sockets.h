/* The listening sockets. The supervisor keeps them open, so queries and connections queue while a child restarts. */
#pragma once

#include "keys/protocol.h"
#include "process/shared.h"

/* One server's share: a socket of its own for each address in the configuration. */
struct server_sockets {
    int dns_udp[MAX_ENDPOINTS];
    int dns_tcp[MAX_ENDPOINTS];
    int http[MAX_ENDPOINTS];
    int https[MAX_ENDPOINTS];
    struct spectrum_sockets *spectrum;
    struct keyholder_line line; /* Only if there is HTTPS. */
};

struct sockets {
    int control;
    struct server_sockets servers[MAX_CORES];
};

/* Logs why it fails. */
bool sockets_open(const struct config *config, struct sockets *sockets);

/* In a child: closes those of the others. */
void sockets_keep(const struct config *config, const struct sockets *sockets, enum sharer sharer, size_t core);
