/* The HTTP proxy of one server process. */
#pragma once

#include "access_log/options.h"
#include "base/address.h"
#include "base/loop.h"
#include "firewall/counters.h"
#include "http/options.h"
#include "http/origin/roots.h"
#include "rules/geo.h"
#include "spectrum/options.h"
#include "stats/journal.h"
#include "store/store.h"

struct http_service;

struct http_service_setup {
    struct loop *loop;
    struct store *store;
    const char *edge_name;          /* A host name, which must stay. It ends every ray id. */
    const union endpoint *resolver; /* NULL for the system's. */
    struct public_roots *roots;     /* Needed only for TLS. */
    struct http_options options;
    struct ip_ranges trusted_proxies; /* They must stay. */
    struct counters *counters;
    struct geo *geo; /* May be NULL. */
    struct journal *journal;
    struct access_log_options access_log;
    struct cache *cache; /* May be NULL. */
    const int *sockets;  /* Listening and non-blocking. */
    size_t socket_count;
    const int *secure_sockets; /* Likewise, for HTTPS. */
    size_t secure_socket_count;
    const struct spectrum_options *spectrum; /* TCP and UDP services run beside it. */
    const struct spectrum_sockets *spectrum_sockets;
};

/*
 * Serves for as long as the loop turns. It reads /etc/resolv.conf, so call it before the sandbox closes; no file is
 * opened later. Logs why it fails, and then returns NULL.
 */
struct http_service *http_service_start(const struct http_service_setup *setup);

/* For just before the process ends: says GOAWAY on every HTTP/2 connection, and closes it. */
void http_service_dismiss_visitors(struct http_service *service);

/* Asks each visitor to make its next connection elsewhere. None is closed, since a request may be on its way. */
void http_service_drain(struct http_service *service);

/* From now on requests pass the cache by. Fails while some still depend on it. */
bool http_service_leave_cache(struct http_service *service);

/* Whether no visitor is connected, to Spectrum either. */
bool http_service_is_idle(const struct http_service *service);
