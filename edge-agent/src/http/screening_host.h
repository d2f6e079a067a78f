/* What a judgement gets from the server: the store's entries, the visitor's clearance, and somewhere to report. */
#pragma once

#include "challenge/challenge.h"
#include "firewall/judge.h"
#include "http/exchange.h"

/* Lives in the exchange's arena. */
struct screening {
    struct exchange *exchange;
    struct judgement judgement;
    struct challenge_visit challenge;
    enum ruling ruling;
};

extern const struct firewall_host screening_host;

/* Fills in the facts that come from the request and its connection. */
void screening_describe(const struct exchange *exchange, struct rule_facts *facts);

/* For an event or a sample. It points into `place`. */
struct visit screening_visit(const struct exchange *exchange, const struct geo_place *place);
