/* What the command line says of TCP and UDP services. */
#pragma once

#include "base/address.h"

enum {
    SPECTRUM_MAX_ENDPOINTS = 4096,
    SPECTRUM_DEFAULT_TIMEOUT_SECONDS = 300,
    SPECTRUM_SHORTEST_TIMEOUT_SECONDS = 2,
    SPECTRUM_LONGEST_TIMEOUT_SECONDS = 7200,
};

struct spectrum_options {
    union endpoint *endpoints; /* One for each port of each range. */
    size_t count;
    uint32_t timeout_seconds; /* For a peer that has vanished, and a flow that is silent. */
};

/* For one of the endpoints. Both are bound and non-blocking. */
struct spectrum_sockets {
    int tcp;
    int udp;
};

/* Reads "192.0.2.1:22" or "[::]:2000-2099". Gives NULL, or what the flag needs instead. */
const char *spectrum_options_add(struct spectrum_options *options, const char *text);
