#include "dns/balanced.h"

#include "dns/targets.h"

bool dns_find_balancer(const struct store_view *view, const struct store_zone *zone, struct bytes path,
                       struct balanced_name *name)
{
    struct store_zone home;
    if (dns_find_home(view, zone, &path, &home))
        zone = &home;
    struct store_match match = store_match_name(view, zone, path);
    struct bytes body = store_find_balancer(view, zone, path, &match);
    *name = (struct balanced_name){zone->organization_id.data, decode_balancer(body)};
    return body.length > 0;
}
