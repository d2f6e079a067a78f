/* The phase that tells routers, balancers and other edges whether to send visitors here. It answers for any host. */
#pragma once

#include "http/exchange.h"

enum http_failure health_check_answer(struct exchange *exchange);
