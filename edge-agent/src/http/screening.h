/* The phases that put a request before the firewall. Where no scope has one, they leave the request as it is. */
#pragma once

#include "http/exchange.h"

/* In this order. */
enum http_failure screening_find_policies(struct exchange *exchange);
enum http_failure screening_find_client(struct exchange *exchange);
enum http_failure screening_normalize(struct exchange *exchange);
enum http_failure screening_read_clearance(struct exchange *exchange);
enum http_failure screening_take_sample(struct exchange *exchange);
enum http_failure screening_judge(struct exchange *exchange);
enum http_failure screening_answer_for_challenge(struct exchange *exchange);

/* For the origin's final head, and for that of every response. */
void screening_count_response(struct exchange *exchange);
void screening_add_fields(struct exchange *exchange);

/* Whether the request was blocked, or answered with a challenge. */
bool screening_met_threat(const struct exchange *exchange);

/* Before the arena is cleared. */
void screening_end(struct exchange *exchange);
