/* What analytics and the access log are told of an exchange. */
#pragma once

#include "http/exchange.h"

/* The request phase that notes how much of the visitor's address the zone lets be recorded. */
enum http_failure accounting_find_privacy(struct exchange *exchange);

/* Once, as the exchange ends. One that never had a whole head or a response is passed over. */
void accounting_end(const struct exchange *exchange);
