#include "stats/privacy.h"

#include "stats/owner.h"
#include "store/lookup.h"

enum {
    KEPT_OF_IPV4 = 3,
    KEPT_OF_IPV6 = 6,
};

enum address_privacy privacy_find(struct privacy_memos *memos, const struct store_view *view, uint64_t generation,
                                  const uint8_t *zone_id)
{
    struct privacy_memo *memo = &memos->items[zone_hash(zone_id) % COUNT_OF(memos->items)];
    if (memo->generation != generation || memcmp(memo->zone_id, zone_id, STORE_ID_SIZE) != 0) {
        struct bytes body = store_read_section(view, zone_id, KIND_PRIVACY);
        memcpy(memo->zone_id, zone_id, STORE_ID_SIZE);
        memo->generation = generation;
        memo->privacy = body.length ? body.data[0] : ADDRESSES_FULL;
    }
    return memo->privacy;
}

struct ip_address privacy_conceal(enum address_privacy privacy, struct ip_address address)
{
    if (privacy == ADDRESSES_FULL)
        return address;
    struct ip_address concealed = {.length = address.length};
    if (privacy == ADDRESSES_TRUNCATED)
        memcpy(concealed.bytes, address.bytes, address.length == 4 ? KEPT_OF_IPV4 : KEPT_OF_IPV6);
    return concealed;
}
