/* Asks a recursive resolver for a name's addresses, through c-ares, without blocking the loop. */
#pragma once

#include "base/address.h"
#include "base/loop.h"

enum {
    MAX_ADDRESSES_OF_A_FAMILY = 8
};

struct address_set {
    struct ip_address items[2 * MAX_ADDRESSES_OF_A_FAMILY]; /* IPv4 comes first. */
    uint8_t count;
    uint8_t ipv4_count;
};

/* Without addresses, `is_definite` tells a name that has none from a resolver that failed. */
struct dns_finding {
    struct address_set addresses;
    uint32_t ttl;
    bool is_definite;
};

/* Lives inside its owner, and must stay until `on_finding` has been called, which may be at once. */
struct dns_question {
    void (*on_finding)(struct dns_question *question, const struct dns_finding *finding);
};

struct dns_client;

/* Uses the system's resolvers if `server` is NULL. Logs why it fails. */
struct dns_client *dns_client_create(struct loop *loop, const union endpoint *server);

/* `name` has at most 253 characters and no final dot. Neither search domains nor /etc/hosts apply. */
void dns_client_ask(struct dns_client *client, struct bytes name, struct dns_question *question);
