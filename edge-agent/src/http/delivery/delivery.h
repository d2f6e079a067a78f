/* The phases that a zone's Delivery entry governs. A zone without one gets only compression. */
#pragma once

#include "delivery/stored.h"
#include "http/body/coding.h"
#include "http/exchange.h"

/* Lives in the exchange's arena. What the visitor asks for is noted before other phases reword it for the origin. */
struct delivery {
    struct stored_delivery *stored;
    const Selvedge__Delivery *settings;
    struct coding_weights accepted;
    bool may_change_body;
};

/* For the request, in this order. */
enum http_failure delivery_find(struct exchange *exchange);
enum http_failure maintenance_refuse(struct exchange *exchange);
enum http_failure upgrading_prepare_request(struct exchange *exchange);
enum http_failure pseudo_ipv4_describe_visitor(struct exchange *exchange);

/* For the final head, after the phases that may forbid changes. Nothing may change the body after compression. */
void upgrading_begin(struct exchange *exchange);
void compression_begin(struct exchange *exchange);

/* For the head of the page that says that the site is closed. */
void maintenance_add_fields(struct exchange *exchange);

void delivery_end(struct exchange *exchange);
