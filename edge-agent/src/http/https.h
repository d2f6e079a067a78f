/* The phases that apply a zone's TLS settings. phases.c puts them in order. */
#pragma once

#include "http/exchange.h"

/* For a host that has no site. Outside the connection's zone, a visitor is not told whether there is one. */
enum http_failure https_explain_unknown_host(const struct exchange *exchange);

enum http_failure https_answer_challenge(struct exchange *exchange);
enum http_failure https_refuse_misdirected(struct exchange *exchange);
enum http_failure https_redirect_to_scheme(struct exchange *exchange);
enum http_failure https_check_client_certificate(struct exchange *exchange);
enum http_failure https_describe_client_certificate(struct exchange *exchange);

void https_add_security_fields(struct exchange *exchange);

/* Where visitors reach the edges, or 0 for the usual ports. Fails only for lack of memory. */
bool https_find_ports(const struct store_view *view, uint32_t *http_port, uint32_t *https_port);
