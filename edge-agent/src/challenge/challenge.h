/*
 * Challenges: the page with its proof of work, the clearance that solving it earns, and Privacy Pass.
 *
 * Some steps need the keyholder. Those say that they are waiting, and start the visit's `wake` timer when it is worth
 * calling them again, with the same arguments. Calling early does no harm.
 */
#pragma once

#include "base/address.h"
#include "base/arena.h"
#include "challenge/spent.h"
#include "http/message.h"
#include "keys/calls.h"

enum {
    CHALLENGE_MAX_BODY = 512
};

/* One request. Zero it and fill in the first group. It must not move, and challenge_end must follow. */
struct challenge_visit {
    struct http_request *request;
    struct arena *arena;
    struct timer *wake;
    const uint8_t *zone_id;
    struct ip_address client; /* The one that rules see. */
    bool is_secure;
    uint32_t clearance_seconds; /* As in FirewallSettings. */
    bool accepts_privacy_pass;

    uint64_t now;
    bool is_judged;
    bool is_passed;
    struct bytes zone_name;
    struct bytes token;
    struct bytes new_cookie;
    struct list waiting;
    struct key_call *signing;
};

enum challenge_progress {
    CHALLENGE_ANSWERED, /* `response` and `page` are filled in, as by http_explain_failure. */
    CHALLENGE_WAITING,
    CHALLENGE_FAILED, /* For lack of memory or of keys. The request must not go on. */
};

/* For the life of a server, which must have connected to its keyholder. */
void challenge_start(struct loop *loop, struct store *store, struct spent_set *spent);

/*
 * Comes before all else, and before any rule sees the request: it takes a token out of the request's fields. False
 * while it is waiting, which only a request with a clearance or a token ever does, and only after the keys changed.
 */
bool challenge_prepare(struct challenge_visit *visit, const struct store_view *view);

/* Whether the visitor passes every challenge. It spends the token, so ask only when one is due. */
bool challenge_is_passed(struct challenge_visit *visit);

/* Makes the page that stands in for the response. */
enum challenge_progress challenge_ask(struct challenge_visit *visit, struct http_response *response,
                                      struct bytes *page);

/* Whether the request is for one of the endpoints here. */
bool challenge_owns(const struct challenge_visit *visit);

/* Answers such a request. `body` is all of it, or any part that is longer than CHALLENGE_MAX_BODY. */
enum challenge_progress challenge_serve(struct challenge_visit *visit, struct bytes body,
                                        struct http_response *response, struct bytes *page);

/* For the final head of every response. It adds at most one field: the clearance that a token has bought. */
void challenge_add_clearance(const struct challenge_visit *visit, struct http_fields *fields);

/* Before the arena is cleared. These two also take a visit that is all zero. */
void challenge_end(struct challenge_visit *visit);
