/* The command line. */
#pragma once

#include "access_log/options.h"
#include "base/address.h"
#include "cache/storage/setup.h"
#include "control/tls.h"
#include "http/options.h"
#include "process/sandbox.h"
#include "rules/geo.h"
#include "spectrum/options.h"

enum {
    MAX_ENDPOINTS = 32,
    MAX_CORES = 512,
    MAX_INTERFACES = 16,
    DEFAULT_HOT_ANSWERS = 1 << 16,
    DEFAULT_UDP_BUFFER = 4 << 20,
    MAX_TRUSTED_PROXIES = 256,
};

struct endpoints {
    union endpoint items[MAX_ENDPOINTS];
    size_t count;
};

struct config {
    bool is_trial; /* Then only `account` is set. */
    bool takes_over;
    bool detaches;
    uint32_t upgrade_seconds;
    uint32_t drain_seconds;
    const char *name;
    const char *store;
    struct endpoints dns;
    struct endpoints http;
    struct endpoints https;
    struct spectrum_options spectrum;
    union endpoint control;
    union endpoint metrics; /* Its family is 0 without `--metrics`. */
    const char *interfaces[MAX_INTERFACES];
    size_t interface_count;
    size_t hot_answers;
    bool sets_hot_answers;
    struct tls_files tls;
    const char *origin_roots; /* NULL for the system's. */
    size_t cores;
    bool steers_by_cpu;
    uint64_t busy_poll_us;
    int udp_buffer;
    bool has_resolver;
    union endpoint resolver;
    struct account account;
    struct http_options http_options;
    struct cache_sizes cache; /* All 0 if there is none. */
    const char *cache_directory;
    struct access_log_options access_log;
    bool shapes_access_log;
    const char *geoip[GEO_MAX_FILES];
    size_t geoip_count;
    struct ip_range trusted_proxies[MAX_TRUSTED_PROXIES];
    size_t trusted_proxy_count;
};

/* Only then are there keyholders. */
static inline bool config_proxies(const struct config *config)
{
    return config->http.count || config->https.count || config->spectrum.count;
}

/* Exits after --help and --version, and with status 2 after saying what is wrong. */
void config_parse(int argc, char **argv, struct config *config);
