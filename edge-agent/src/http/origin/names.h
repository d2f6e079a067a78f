/* The addresses of origins that are given by name, kept for each zone until their TTL ends. */
#pragma once

#include "http/origin/dns_client.h"
#include "http/tenant.h"

/* Set `loop` and `client`, seed `table` and initialise the list in `all`. */
struct names {
    struct loop *loop;
    struct dns_client *client;
    struct table table;
    struct holdings all;
};

/* To stop waiting, remove `link` from its list. */
struct name_waiter {
    struct list link;
    struct timer *wake;
};

enum name_status {
    NAME_KNOWN,   /* There may be no addresses. */
    NAME_PENDING, /* Ask again when the waiter is woken. */
    NAME_NO_ROOM,
};

enum name_status names_look_up(struct names *names, struct tenant *tenant, struct bytes hostname,
                               struct name_waiter *waiter, struct address_set *addresses);

/* One of its addresses failed, so it may have moved: it is resolved again, unless that has only just been done. */
void names_doubt(struct names *names, const struct tenant *tenant, struct bytes hostname);
