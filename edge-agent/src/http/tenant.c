#include "http/tenant.h"

#include <stdlib.h>

struct tenant *tenant_find(struct table *tenants, const uint8_t zone_id[static STORE_ID_SIZE])
{
    struct table_entry *entry = table_find(tenants, bytes_of(zone_id, STORE_ID_SIZE));
    if (entry)
        return tenant_retain(CONTAINER_OF(entry, struct tenant, entry));
    struct tenant *tenant = malloc(sizeof *tenant);
    if (!tenant)
        return NULL;
    *tenant = (struct tenant){.table = tenants, .references = 1};
    memcpy(tenant->zone_id, zone_id, STORE_ID_SIZE);
    list_init(&tenant->idle_links.items);
    list_init(&tenant->names.items);
    list_init(&tenant->prefixes.items);
    table_add(tenants, &tenant->entry, bytes_of(tenant->zone_id, STORE_ID_SIZE));
    return tenant;
}

struct tenant *tenant_retain(struct tenant *tenant)
{
    tenant->references++;
    return tenant;
}

void tenant_release(struct tenant *tenant)
{
    if (--tenant->references)
        return;
    table_remove(tenant->table, &tenant->entry);
    free(tenant);
}

void holding_add(struct holding *holding, struct holdings *all, struct holdings *own)
{
    list_append(&all->items, &holding->among_all);
    list_append(&own->items, &holding->among_own);
    all->count++;
    own->count++;
}

void holding_remove(struct holding *holding, struct holdings *all, struct holdings *own)
{
    list_remove(&holding->among_all);
    list_remove(&holding->among_own);
    all->count--;
    own->count--;
}

struct holding *holding_to_evict(const struct holdings *all, const struct holdings *own, size_t limit)
{
    if (own->count && own->count >= limit / 2)
        return CONTAINER_OF(own->items.next, struct holding, among_own);
    if (all->count && all->count >= limit)
        return CONTAINER_OF(all->items.next, struct holding, among_all);
    return NULL;
}
