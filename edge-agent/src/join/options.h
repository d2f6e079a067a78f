/* The command line of `join`. Its texts are checked here, so that they can go into JSON and HTTP as they are. */
#pragma once

#include "base/address.h"

enum {
    JOIN_MAX_ADDRESSES = 16,
    JOIN_MAX_TOKEN = 128,
    JOIN_MAX_HOST = 253,
};

struct join_addresses {
    struct ip_address items[JOIN_MAX_ADDRESSES];
    size_t count;
};

struct control_plane {
    const char *authority; /* As it was typed: the host, and perhaps a port. */
    char host[JOIN_MAX_HOST + 1];
    char port[sizeof "65535"];
    bool is_secure;
    const char *roots; /* NULL for the system's. */
};

struct join_options {
    struct control_plane control_plane;
    char token[JOIN_MAX_TOKEN + 1];
    struct join_addresses public;
    struct join_addresses listening;
    uint16_t dns_port, http_port, https_port;
    bool has_control;
    union endpoint control;
    const char *reach;
    const char *directory;
    bool starts;
    uint64_t patience_seconds;
};

/* False after saying what is wrong. Exits after --help. It wipes a token from `argv`. */
bool join_options_parse(int argc, char **argv, struct join_options *options);
