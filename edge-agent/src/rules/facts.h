/* A request as rules see it. Each fact is worked out when a rule first asks, and once. No socket and no store. */
#pragma once

#include "base/arena.h"
#include "http/message.h"
#include "rules/budget.h"
#include "rules/geo.h"

enum {
    RULE_BUDGET = 100 * 1000 * 1000, /* For all of a request's expressions. */
    RULE_MEMORY = 8 << 20,           /* What the arena should have room for. Few requests take a thousandth of it. */
};

/* The texts are empty unless it is verified. */
struct rule_certificate {
    bool is_presented;
    bool is_verified;
    bool is_revoked;
    struct bytes subject;
    struct bytes issuer;
    struct bytes serial;
    struct bytes fingerprint;
};

/* What costs too much to find out for every request. Each is given the facts' `context`, and any may be NULL. */
struct rule_sources {
    /* The packed List, which need only last until the rule is judged. Fails if there is none. */
    bool (*find_list)(void *context, struct bytes id, struct bytes *packed);
    /* The same for a RedirectList's table. */
    bool (*find_redirect_list)(void *context, struct bytes id, struct bytes *table);
    unsigned (*threat_score)(void *context);
    struct rule_certificate (*certificate)(void *context);
};

/* Fill in the first three parts and leave the rest zero. What it points to must last as long as the arena's contents.
 */
struct rule_facts {
    struct arena *arena; /* If it runs out, the budget is exhausted. */
    struct budget budget;
    const struct rule_sources *sources;
    void *context;

    const struct http_request *request; /* For its method, scheme, host, fields, ray and the length of its body. */
    struct bytes target;                /* Normalized. */
    struct bytes raw_target;
    struct bytes version; /* As in "HTTP/1.1". */
    struct ip_address client;
    uint16_t server_port;
    uint64_t microseconds;    /* Since 1970. */
    struct bytes tls_version; /* As in "TLSv1.3". These two are empty over plain HTTP. */
    struct bytes tls_cipher;
    struct geo *geo;
    bool has_place; /* Set both of these to go without `geo`. */
    struct geo_place place;

    /* Set these as they arrive. If no body follows the request's head, there is nothing to wait for. */
    bool has_body;
    bool is_body_truncated;
    struct bytes body; /* The prefix. */
    const struct http_response *response;

    struct field_memo *memo;
    uint64_t spent_explaining;
};

struct geo_place rule_facts_place(struct rule_facts *facts);

/* From the arena, and paid for by the byte. NULL if the budget is exhausted. */
void *rule_facts_allocate(struct rule_facts *facts, size_t size);
