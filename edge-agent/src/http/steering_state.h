/* What the phases of traffic rules keep of one request. Only steering.c and shift.c look inside. */
#pragma once

#include "http/exchange.h"
#include "traffic/traffic.h"

/* Lives in the exchange's arena. */
struct steering {
    struct traffic_policy *policies[TRAFFIC_ENTRY_COUNT]; /* NULL where an entry has no rules. */
    struct rule_facts facts;                              /* Each shift works on a copy. */
    const struct http_request *as_sent; /* With the visitor's own fields, for response header rules. */
    struct redirect redirect;
    bool edits_pages;
};

/*
 * The facts as the firewall sees them, or would. `for_origin` is the normal target. If there is none, rules see the
 * target as it came.
 */
enum normalization shift_describe(struct exchange *exchange, struct rule_facts *facts, struct bytes *for_origin);
