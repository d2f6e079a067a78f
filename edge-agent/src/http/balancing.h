/* The phases of a load balancer's host. The origin itself is picked only when a fetch dials: see balancing/tour.h. */
#pragma once

#include "http/exchange.h"

/* Gives the route its balance, once the client is known. */
enum http_failure balancing_prepare(struct exchange *exchange);

void balancing_set_cookie(struct exchange *exchange);
