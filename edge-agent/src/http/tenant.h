/* What each zone holds of the things that all zones on a server share. */
#pragma once

#include "base/list.h"
#include "base/table.h"
#include "purge/stamp.h"
#include "store/digest.h"
#include "store/store.h"

/* Things of one kind, oldest first: one zone's, or everybody's. */
struct holdings {
    struct list items;
    size_t count;
};

/* Lives inside one such thing. */
struct holding {
    struct list among_all;
    struct list among_own;
};

/* Those that compress or decompress a body, by the memory that they need. */
enum coder_class {
    NARROW_DECODER,
    WIDE_DECODER,
    NARROW_ENCODER,
    WIDE_ENCODER,
    CODER_CLASS_COUNT,
};

/* Exists while anything refers to it. */
struct tenant {
    struct table_entry entry;
    uint8_t zone_id[STORE_ID_SIZE];
    struct table *table;
    size_t references;
    size_t requests;
    size_t lone_fills; /* Fills of the cache that have outlived their visitors. */
    struct holdings idle_links;
    struct holdings names;
    struct holdings prefixes;
    uint64_t unscreened_in; /* A generation of the store in which no firewall applies to the zone. */
    uint64_t unsteered_in;  /* One in which it has no traffic rules. */
    uint64_t apps_read_in;  /* The generation that the next two are from. */
    bool has_apps;
    struct digest app_script;
    uint64_t cache_read_in; /* The generation that the next two are from. */
    bool has_cache_policy;
    struct purge_stamp purge_stamp;
    size_t coders[CODER_CLASS_COUNT]; /* At work. */
};

/* Returns a new reference, or NULL without memory. */
struct tenant *tenant_find(struct table *tenants, const uint8_t zone_id[static STORE_ID_SIZE]);
struct tenant *tenant_retain(struct tenant *tenant);
void tenant_release(struct tenant *tenant);

void holding_add(struct holding *holding, struct holdings *all, struct holdings *own);
void holding_remove(struct holding *holding, struct holdings *all, struct holdings *own);

/* What must go before one more is added, or NULL. A zone that has half of `limit` pushes out only its own. */
struct holding *holding_to_evict(const struct holdings *all, const struct holdings *own, size_t limit);
