#include "http/origin/route.h"

#include "balancing/balance.h"
#include "http/origin/session.h"

bool route_is_of_own_host(const struct route *route)
{
    return memcmp(route->organization_id, "selvedge-hosting", STORE_ID_SIZE) == 0;
}

bool route_set_origins(struct route *route, const struct store_origin *origins, size_t count, struct arena *arena)
{
    struct store_origin *copies = count ? arena_allocate(arena, count * sizeof *copies) : NULL;
    if (count && !copies)
        return false;
    for (size_t i = 0; i < count; i++) {
        copies[i] = origins[i];
        if (origins[i].hostname.length && !(copies[i].hostname = arena_copy(arena, origins[i].hostname)).data)
            return false;
    }
    route->origins = copies;
    route->origin_count = count;
    return true;
}

bool route_copy(struct route *to, const struct route *from, struct arena *arena)
{
    *to = *from;
    tenant_retain(to->tenant);
    balance_retain(to->balance);
    if (from->terms && !(to->terms = (const void *)arena_copy(arena, bytes_of(from->terms, sizeof *from->terms)).data))
        return false;
    return route_set_origins(to, from->origins, from->origin_count, arena);
}

void route_release(struct route *route)
{
    if (route->tenant)
        tenant_release(route->tenant);
    balance_release(route->balance);
    *route = (struct route){0};
}
