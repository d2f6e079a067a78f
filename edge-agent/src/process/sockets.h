/* The listening sockets. The supervisor keeps them open, so queries and connections queue while a child restarts. */
#pragma once

#include "process/config.h"

/* One server's share: a socket of its own for each address in the configuration. */
struct server_sockets {
    int dns_udp[MAX_ENDPOINTS];
    int dns_tcp[MAX_ENDPOINTS];
    int http[MAX_ENDPOINTS];
};

struct sockets {
    int control;
    struct server_sockets servers[MAX_CORES];
};

/* Logs why it fails. */
bool sockets_open(const struct config *config, struct sockets *sockets);

/* For a child: closes the control socket unless asked to keep it, and the sockets of all servers but `kept_server`. */
void sockets_close_others(const struct config *config, const struct sockets *sockets, bool keep_control,
                          const struct server_sockets *kept_server);
