/* Tells when an origin that insists on HTTPS, and is reached over HTTP, sends a visitor round in circles. */
#pragma once

#include "http/exchange.h"

/* For the origin's final head. */
enum http_failure stop_redirect_loop(struct exchange *exchange);
