/* A zone's Delivery and ErrorPages entries, decoded. Control has checked them. */
#pragma once

#include "base/address.h"
#include "proto/delivery.pb-c.h"
#include "store/cache.h"

struct stored_delivery {
    struct cached cached;
    Selvedge__Delivery *settings; /* The defaults if the zone has no entry. */
};

struct error_pages {
    struct cached cached;
    Selvedge__ErrorPages *message;
};

extern const struct cache_kind stored_deliveries;
extern const struct cache_kind stored_error_pages;

bool maintenance_allows(const Selvedge__Maintenance *maintenance, const struct ip_address *client);

/* NULL if the zone has none of its own. */
const Selvedge__ErrorPage *error_page_for(const struct error_pages *pages, Selvedge__ErrorPage__Occasion occasion);
