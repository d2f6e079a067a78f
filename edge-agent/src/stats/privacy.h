/* How much of a visitor's address may be recorded. */
#pragma once

#include "base/address.h"
#include "proto/analytics.pb-c.h"
#include "store/store.h"

/* Each is stricter than the one before. */
enum address_privacy {
    ADDRESSES_FULL = SELVEDGE__PRIVACY__ADDRESSES__FULL,
    ADDRESSES_TRUNCATED = SELVEDGE__PRIVACY__ADDRESSES__TRUNCATED,
    ADDRESSES_OMITTED = SELVEDGE__PRIVACY__ADDRESSES__OMITTED,
};

/* Spares a request the search of the store. Zero it to begin. A collision merely forgets a zone. */
struct privacy_memos {
    struct privacy_memo {
        uint8_t zone_id[STORE_ID_SIZE];
        uint64_t generation;
        enum address_privacy privacy;
    } items[4096];
};

enum address_privacy privacy_find(struct privacy_memos *memos, const struct store_view *view, uint64_t generation,
                                  const uint8_t *zone_id);

/* With zeros for what may not be recorded. An omitted one keeps its length. */
struct ip_address privacy_conceal(enum address_privacy privacy, struct ip_address address);
