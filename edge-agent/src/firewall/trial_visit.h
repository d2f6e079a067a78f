/* A trial's Visit, as the request that the proxy would have made of it. */
#pragma once

#include "proto/events.pb-c.h"
#include "rules/facts.h"

/* Fills in `request`, and of `facts` what comes from it, but for the normalized target. Fails if the proxy would. */
bool trial_read_visit(const Selvedge__Visit *visit, struct arena *arena, struct http_request *request,
                      struct rule_facts *facts);
