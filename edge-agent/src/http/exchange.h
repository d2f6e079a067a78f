/*
 * One request and its response, between whatever speaks to the visitor and whatever answers.
 *
 * The visitor's side is in charge, and is never called back. It fills in `request` and calls exchange_start. Then,
 * each time its `wake` timer fires, it uploads, advances and takes events until nothing moves. Nothing is read that
 * there is no room for, which is all the back-pressure there is.
 */
#pragma once

#include "http/body/stage.h"
#include "http/connection.h"
#include "http/origin/fetch.h"
#include "http/prefix.h"
#include "store/switches.h"
#include "tls/client_certificate.h"

enum exchange_source {
    EXCHANGE_FROM_ORIGIN,
    EXCHANGE_FROM_PAGE,
    EXCHANGE_PAUSED, /* A phase waits for the prefix, or for `wake`. It will be run again. */
    EXCHANGE_BROKEN,
};

struct exchange {
    struct http_request request;
    struct http_response response;
    struct arena arena;
    struct proxy *proxy;
    struct connection *connection;
    struct redirect_run earlier_redirects; /* The connection's, when the request began. */
    bool has_responded;                    /* HTTP_EVENT_HEAD has been given. */
    bool retires_connection; /* The visitor's connection is out of date, and should take no further request. */

    enum exchange_source source;
    enum http_failure failure;     /* The last that it failed with. */
    const struct store_view *view; /* Only while the request's phases run. */
    struct tls_policy *policy;     /* NULL until the site is found. */
    size_t phase;                  /* The next of the request's. */
    struct ip_address client;      /* The peer, unless that is a trusted proxy. */
    module_set off;                /* The operator's switches, as they were when the request began. */
    enum client_verdict client_verdict;
    enum address_privacy privacy;
    uint64_t began_at;           /* As loop_microseconds. */
    uint64_t bytes_sent;         /* Of the response's body. */
    struct screening *screening; /* NULL where no firewall applies. */
    struct steering *steering;   /* NULL where no traffic rule does. */
    struct injection *injection; /* NULL where the zone has no apps. */
    struct delivery *delivery;   /* NULL where it has none of those settings. */
    struct recoding *recoding;   /* NULL unless the body is decoded on its way. */
    struct caching *caching;     /* NULL where the cache has no say. It stands in for `fetch`, and may use it. */
    struct body_prefix prefix;
    struct bytes asked_target; /* As the visitor sent it, which is how a purge will name it. */
    struct route route;
    struct fetch fetch;
    struct bytes page; /* What remains of it. */
    struct body_flow flow;
    struct body_stage origin_stage; /* The flow's source, where that is `fetch`. */
    struct timer next_turn;         /* Runs while the flow rests. */
    bool came_authorized;           /* With an Authorization, which a header rule may since have moved or removed. */
    bool is_flowing;                /* The response's phases have run, and events now come from the flow. */
    bool has_flow_taken_head;
    bool is_health_check; /* It is neither counted nor logged. */
    uint8_t ray[16 + 1 + MAX_EDGE_NAME];
};

/* The exchange must not move, and the connection must outlive it. */
void exchange_init(struct exchange *exchange, struct connection *connection, struct timer *wake);
void exchange_destroy(struct exchange *exchange);

void exchange_start(struct exchange *exchange);

/* Answers with an error page, also in place of starting. If the response has begun, it breaks instead. */
void exchange_fail(struct exchange *exchange, enum http_failure failure);

/* Lets go of the origin, or of the stored copy, for a phase that has no use for the body. */
void exchange_stop_source(struct exchange *exchange);

/* For a response phase that adds a stage to the origin's body. */
struct body_flow *exchange_body_flow(struct exchange *exchange);

/* How much of the request's body, or of a tunnel, may be uploaded now. Nothing may while it is 0, not even the end. */
size_t exchange_upload_room(const struct exchange *exchange);
void exchange_upload(struct exchange *exchange, struct bytes data, bool is_last);

/* Goes on with phases that paused, connects and sends. Tells whether anything changed. */
bool exchange_advance(struct exchange *exchange);

/*
 * With INTERIM and HEAD, see `response`; they come only if `room` is not 0. With DATA, `data` is at most `room` bytes
 * and valid until the next call. Call it without room too, so that the origin is not blamed for the wait.
 */
enum http_event exchange_next(struct exchange *exchange, size_t room, struct bytes *data);
