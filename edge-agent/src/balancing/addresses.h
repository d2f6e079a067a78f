/* The addresses that a DNS-only balancer answers with. Nothing here allocates. */
#pragma once

#include "store/balancing.h"

enum {
    MAX_BALANCED_ADDRESSES = 8,
    BALANCED_RDATA_SIZE = MAX_BALANCED_ADDRESSES * (2 + 16),
};

/* It is all bytes, since a server sends it to its keyholder, which looks the addresses up for itself. */
struct address_selection {
    uint8_t pool_id[STORE_ID_SIZE];
    uint8_t origins[sizeof(uint64_t)];
};

/* `type` is A or AAAA. Whether it succeeds does not depend on `dice`. */
bool balancer_select_addresses(const struct store_view *view, const uint8_t *organization_id,
                               const struct store_balancer *balancer, uint16_t type, uint64_t dice,
                               struct address_selection *selection);

/* The records, in `room`. Fails unless the selection has enabled origins of that type in one of the balancer's pools.
 */
bool balancer_list_addresses(const struct store_view *view, const uint8_t *organization_id,
                             const struct store_balancer *balancer, uint16_t type,
                             const struct address_selection *selection, uint8_t room[static BALANCED_RDATA_SIZE],
                             struct record_set *set);
