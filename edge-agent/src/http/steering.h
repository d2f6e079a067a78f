/* The phases that put a request and its response before the zone's traffic rules. Without any, they do nothing. */
#pragma once

#include "http/exchange.h"

/* In this order. The firewall comes after the third: the operator's rules have a say before a redirect. */
enum http_failure steering_find_rules(struct exchange *exchange);
enum http_failure steering_choose_redirect(struct exchange *exchange);
enum http_failure steering_rewrite(struct exchange *exchange);
enum http_failure steering_redirect(struct exchange *exchange);
enum http_failure steering_edit_request(struct exchange *exchange);

/* For the origin's final head, and for that of every response. */
enum http_failure steering_edit_origin_response(struct exchange *exchange);
void steering_edit_page(struct exchange *exchange);

/* Before the arena is cleared. */
void steering_end(struct exchange *exchange);
