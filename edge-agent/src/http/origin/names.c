#include "http/origin/names.h"

#include "base/writer.h"

#include <stdlib.h>

enum {
    MAX_NAMES = 8192,
    KEY_SIZE = STORE_ID_SIZE + 253,
    SHORTEST_LIFE_MS = 1000,
    LONGEST_LIFE_MS = 3600 * 1000,
    FAILURE_LIFE_MS = 5 * 1000,
    LONGEST_OUTAGE_MS = 24 * 3600 * 1000,
};

struct name {
    struct table_entry entry;
    struct holding holding;
    struct dns_question question;
    struct names *names;
    struct tenant *tenant;
    struct list waiters;
    struct address_set addresses;
    uint64_t confirmed_at; /* When the resolver last gave a definite answer. */
    uint64_t updated_at;
    uint64_t expires_at;
    bool is_pending;
    uint8_t key[];
};

static struct bytes make_key(uint8_t space[static KEY_SIZE], const struct tenant *tenant, struct bytes hostname)
{
    struct writer key = writer_on(space, KEY_SIZE);
    write_bytes(&key, bytes_of(tenant->zone_id, STORE_ID_SIZE));
    write_bytes(&key, hostname);
    return writer_bytes(&key);
}

static struct name *find(struct names *names, struct bytes key)
{
    struct table_entry *entry = table_find(&names->table, key);
    return entry ? CONTAINER_OF(entry, struct name, entry) : NULL;
}

static uint64_t life_of(const struct dns_finding *finding)
{
    if (!finding->addresses.count)
        return FAILURE_LIFE_MS;
    uint64_t life = (uint64_t)finding->ttl * 1000;
    if (life < SHORTEST_LIFE_MS)
        return SHORTEST_LIFE_MS;
    return life < LONGEST_LIFE_MS ? life : LONGEST_LIFE_MS;
}

static void on_finding(struct dns_question *question, const struct dns_finding *finding)
{
    struct name *name = CONTAINER_OF(question, struct name, question);
    uint64_t now = loop_now(name->names->loop);
    if (finding->is_definite)
        name->confirmed_at = now;
    /* While the resolver fails, the last known addresses are a better guess than none (RFC 8767). */
    if (finding->is_definite || now - name->confirmed_at > LONGEST_OUTAGE_MS)
        name->addresses = finding->addresses;
    name->updated_at = now;
    name->expires_at = now + life_of(finding);
    name->is_pending = false;
    for (struct list *link; (link = list_take_first(&name->waiters));)
        timer_start(name->names->loop, CONTAINER_OF(link, struct name_waiter, link)->wake, 0);
}

static bool make_room(struct names *names, const struct tenant *tenant)
{
    struct holding *holding = holding_to_evict(&names->all, &tenant->names, MAX_NAMES);
    if (!holding)
        return true;
    struct name *name = CONTAINER_OF(holding, struct name, holding);
    if (name->is_pending)
        return false;
    table_remove(&names->table, &name->entry);
    holding_remove(holding, &names->all, &name->tenant->names);
    tenant_release(name->tenant);
    free(name);
    return true;
}

static struct name *add(struct names *names, struct tenant *tenant, struct bytes key)
{
    struct name *name = make_room(names, tenant) ? malloc(sizeof *name + key.length) : NULL;
    if (!name)
        return NULL;
    *name = (struct name){.question.on_finding = on_finding, .names = names, .tenant = tenant_retain(tenant)};
    list_init(&name->waiters);
    memcpy(name->key, key.data, key.length);
    table_add(&names->table, &name->entry, bytes_of(name->key, key.length));
    return name;
}

enum name_status names_look_up(struct names *names, struct tenant *tenant, struct bytes hostname,
                               struct name_waiter *waiter, struct address_set *addresses)
{
    uint8_t space[KEY_SIZE];
    struct bytes key = make_key(space, tenant, hostname);
    struct name *name = find(names, key);
    if (name)
        holding_remove(&name->holding, &names->all, &tenant->names);
    else if (!(name = add(names, tenant, key)))
        return NAME_NO_ROOM;
    holding_add(&name->holding, &names->all, &tenant->names);

    if (!name->is_pending && loop_now(names->loop) >= name->expires_at) {
        name->is_pending = true;
        dns_client_ask(names->client, hostname, &name->question);
    }
    /* A resolver that failed last time is not waited for again, as long as there is something to go on. */
    bool is_in_outage = name->addresses.count && name->confirmed_at != name->updated_at;
    if (name->is_pending && !is_in_outage) {
        list_append(&name->waiters, &waiter->link);
        return NAME_PENDING;
    }
    *addresses = name->addresses;
    return NAME_KNOWN;
}

void names_doubt(struct names *names, const struct tenant *tenant, struct bytes hostname)
{
    uint8_t space[KEY_SIZE];
    struct name *name = find(names, make_key(space, tenant, hostname));
    if (name && name->expires_at > name->updated_at + SHORTEST_LIFE_MS)
        name->expires_at = name->updated_at + SHORTEST_LIFE_MS;
}
