/* Our own answers to ACME's DNS-01, as DnsChallenge in edge.proto describes them. */
#pragma once

#include "dns/reply.h"

/* The values for a name, given as its path, in `zone`. It costs other names than `_acme-challenge` no look-up. */
bool dns_find_challenge(const struct store_view *view, const struct store_zone *zone, struct bytes path,
                        struct record_set *values);

/* Answers with the values and the TXT records of `node`, as one set. Fails if there are none of either. */
bool dns_add_challenge(struct dns_reply *reply, struct bytes name, const struct record_set *values,
                       const struct store_node *node);
