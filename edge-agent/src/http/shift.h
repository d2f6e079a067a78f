/* One phase's turn at a tenant's rules, other than the firewall's: the facts, a budget and memory. */
#pragma once

#include "http/exchange.h"
#include "rules/facts.h"

/* It must not move. */
struct shift {
    struct rule_facts facts; /* Of the request as it now is. What rules work out lasts until the shift ends. */
    struct arena scratch;
    uint64_t budget;
    uint64_t began;
    bool had_view;
};

/* If it fails, there is no shift to end. */
enum http_failure shift_begin(struct exchange *exchange, struct shift *shift);

/* Fails if the budget ran out. Such a request goes no further, or a visitor could choose which rules apply. */
enum http_failure shift_end(struct exchange *exchange, struct shift *shift);

/* A new reference. Compiling holds up every other request, so it comes out of the organization's share. */
enum http_failure shift_load_rules(struct exchange *exchange, struct entry_cache *cache, const uint8_t *scope_id,
                                   struct cached **cached);
