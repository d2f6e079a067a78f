/* The firewall's entries as a server finds them in the store: loaded on first use, and kept while unchanged. */
#pragma once

#include "firewall/policy.h"

struct stored_firewalls {
    struct entry_cache policies;
    struct entry_cache sets;
};

/* They must be all zero, and `seed` random. */
void stored_firewalls_init(struct stored_firewalls *stored, uint64_t seed);

/* Gives a new reference, or NULL if the scope has no Firewall. Fails if it has one that cannot be loaded. */
bool stored_policy_find(struct stored_firewalls *stored, const struct store_view *view, const uint8_t *scope_id,
                        struct firewall_policy **policy);

/* Whether finding it would compile it. */
bool stored_policy_needs_loading(struct stored_firewalls *stored, const struct store_view *view,
                                 const uint8_t *scope_id);

/* Valid until the next call. NULL if it is missing, or cannot be loaded. */
struct waf_set *stored_set_find(struct stored_firewalls *stored, const struct store_view *view, const uint8_t *id);
