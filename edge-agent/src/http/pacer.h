/*
 * Keeps one organization's compression to its share of a server's time. That share is apart from the one for its rules,
 * so that a site which sends much text does not have its firewall rationed.
 */
#pragma once

#include "http/exchange.h"

/* Stands behind an encoder and charges its work. While the share is used up, a long response waits here. */
struct pacer {
    struct body_stage stage;
    struct exchange *exchange;
    struct timer pause;
    uint64_t spent; /* In microseconds, as is the next. */
    uint64_t uncharged;
};

bool pacer_share_is_used_up(const struct exchange *exchange);
void pacer_join(struct pacer *pacer, struct exchange *exchange);
