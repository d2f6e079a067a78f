/* What the operator can tune. docs/proxy.md explains each one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* In milliseconds. */
struct http_timeouts {
    uint32_t handshake;
    uint32_t head;
    uint32_t idle;
    uint32_t visitor;
    uint32_t linger;
    uint32_t connect;
    uint32_t origin;
    uint32_t stream;
    uint32_t pool;
};

/* For each server process. */
struct http_limits {
    uint32_t connections;
    uint32_t zone_requests; /* 0 for half of `connections`. */
    uint32_t pool;
    uint32_t held_mib; /* Of bodies that rules look at. */
};

struct http_options {
    struct http_timeouts timeouts;
    struct http_limits limits;
    uint16_t dashboard_port; /* Of the control plane on 127.0.0.1, or 0 if it is not on this machine. */
};

struct http_options http_options_default(void);

/* These read "NAME=SECONDS", with up to three decimals, and "NAME=COUNT". They fail on anything else, and on zero. */
bool http_options_set_timeout(struct http_options *options, const char *setting);
bool http_options_set_limit(struct http_options *options, const char *setting);

/* Lowers the limits until the proxy cannot need more than `descriptors`. */
void http_limits_fit(struct http_limits *limits, uint64_t descriptors);
