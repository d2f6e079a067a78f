/* A zone's own pages, in place of those that explain a failure. */
#pragma once

#include "http/exchange.h"

/* For a response that http_explain_failure has just made. If anything is amiss, that one stays. */
void error_page_replace(struct exchange *exchange, enum http_failure failure);
