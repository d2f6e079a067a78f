#include "store/route.h"

#include "store/balancing.h"

bool store_find_route(const struct store_view *view, struct bytes host, struct store_route *route)
{
    uint8_t buffer[DOMAIN_MAX_NAME];
    struct bytes name = domain_from_text(host, buffer);
    if (!name.length)
        return false;

    struct domain_path room;
    struct bytes path = domain_to_path(name, &room);
    struct store_zone zone;
    if (!store_find_served_zone(view, path, &zone))
        return false;
    struct store_match match = store_match_name(view, &zone, path);
    if (match.kind != MATCH_NODE)
        return false;

    memcpy(route->zone_id, zone.id, STORE_ID_SIZE);
    bool has_organization = zone.organization_id.length == STORE_ID_SIZE;
    memcpy(route->organization_id, has_organization ? zone.organization_id.data : platform_scope_id, STORE_ID_SIZE);
    route->is_unsampled = zone.is_unsampled;
    struct reader origins = reader_on(match.node.origins);
    route->origin_count = 0;
    while (route->origin_count < STORE_MAX_ORIGINS && read_origin(&origins, &route->origins[route->origin_count]))
        route->origin_count++;
    route->balancer = store_find_balancer(view, &zone, path, &match);
    return route->origin_count || (route->balancer.length && !decode_balancer(route->balancer).is_dns_only);
}

void store_read_origin_policy(const struct store_view *view, const uint8_t organization_id[static STORE_ID_SIZE],
                              struct store_origin_policy *policy)
{
    struct store_platform platform = decode_platform(store_read_section(view, platform_scope_id, KIND_PLATFORM));
    *policy = (struct store_origin_policy){
        .own_ranges = platform.own_ranges,
        .platform_allowed = platform.allowed_ranges,
        .organization_allowed = decode_organization(store_read_section(view, organization_id, KIND_ORGANIZATION)),
        .reserved_ports = platform.reserved_ports,
    };
}
