/* What happens to every request and response, in order. The lists are at the end of phases.c. */
#pragma once

#include "http/exchange.h"

/*
 * The first phase that fails or shows a page ends the request. If none does, the origin is being asked. After a pause,
 * call it again.
 */
enum http_failure run_request_phases(struct exchange *exchange);

/* For the origin's final head. After a failure, its page takes the response's place. */
enum http_failure check_origin_response(struct exchange *exchange);

/* For the final head of every response, the edge's own included. */
void run_response_phases(struct exchange *exchange);
