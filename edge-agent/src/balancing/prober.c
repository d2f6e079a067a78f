#include "balancing/prober.h"

#include "balancing/checks.h"
#include "base/log.h"
#include "store/switches.h"
#include "store/tables.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

enum {
    LOOK_EVERY_MS = 200,
    REST_PER_READING = 20, /* Reading a huge store that never stops changing takes no more than this part of a CPU. */
    MAX_ORIGINS_FOR_ONE = 2048,
    MAX_ORIGINS_FOR_ALL = 32768,
};

struct client {
    struct check_queue queue;
    struct table_entry entry;
    size_t origin_count;
};

struct watched {
    struct origin_watch watch;
    struct client *client;
    uint64_t key;
    struct table_entry entry;
    struct list among_all;
    uint64_t seen_in; /* A reading. */
};

struct prober {
    struct proxy proxy;
    struct public_roots *roots;
    struct check_schedule schedule;
    struct table clients;
    struct table origins;
    struct list all;
    size_t origin_count;

    struct timer look;
    uint64_t generation; /* Of the last reading that took in everything. */
    uint64_t reading;
    size_t passed_over; /* By this one, for the limits. */
    size_t reported_passed_over;
};

static struct watched *find_watched(struct prober *prober, uint64_t key)
{
    struct table_entry *entry = table_find(&prober->origins, bytes_of(&key, sizeof key));
    return entry ? CONTAINER_OF(entry, struct watched, entry) : NULL;
}

static struct client *find_client(struct prober *prober, const uint8_t *organization_id)
{
    struct table_entry *entry = table_find(&prober->clients, bytes_of(organization_id, STORE_ID_SIZE));
    return entry ? CONTAINER_OF(entry, struct client, entry) : NULL;
}

static struct client *add_client(struct prober *prober, const uint8_t *organization_id)
{
    struct client *client = calloc(1, sizeof *client);
    if (!client)
        return NULL;
    client->queue.schedule = &prober->schedule;
    memcpy(client->queue.organization_id, organization_id, STORE_ID_SIZE);
    list_init(&client->queue.due);
    table_add(&prober->clients, &client->entry, bytes_of(client->queue.organization_id, STORE_ID_SIZE));
    return client;
}

static struct watched *add_watched(struct prober *prober, const uint8_t *organization_id, uint64_t key)
{
    struct client *client = find_client(prober, organization_id);
    if (prober->origin_count == MAX_ORIGINS_FOR_ALL || (client && client->origin_count == MAX_ORIGINS_FOR_ONE))
        return NULL;
    struct watched *watched = malloc(sizeof *watched);
    if (!watched || (!client && !(client = add_client(prober, organization_id)))) {
        free(watched);
        return NULL;
    }
    *watched = (struct watched){.watch.queue = &client->queue, .client = client, .key = key};
    table_add(&prober->origins, &watched->entry, bytes_of(&watched->key, sizeof key));
    list_append(&prober->all, &watched->among_all);
    client->origin_count++;
    prober->origin_count++;
    return watched;
}

static void remove_watched(struct prober *prober, struct watched *watched)
{
    watch_end(&watched->watch);
    table_remove(&prober->origins, &watched->entry);
    list_remove(&watched->among_all);
    prober->origin_count--;
    if (!--watched->client->origin_count) {
        table_remove(&prober->clients, &watched->client->entry);
        free(watched->client);
    }
    free(watched);
}

static void follow_pool(struct prober *prober, const uint8_t *organization_id, struct held_pool *held)
{
    const struct store_pool *pool = &held->pool;
    for (size_t i = 0; pool->monitor.length && !pool->disabled_at && i < pool->origin_count; i++) {
        const struct pool_origin *origin = &pool->origins[i];
        if (origin->disabled_at)
            continue;
        struct watched *watched = find_watched(prober, origin->key);
        if (!watched && !(watched = add_watched(prober, organization_id, origin->key))) {
            prober->passed_over++;
            continue;
        }
        watched->seen_in = prober->reading;
        watch_follow(&watched->watch, held, origin);
    }
}

/* Fails when memory runs out. */
static bool follow_scope(struct prober *prober, const struct store_view *view, const uint8_t *scope_id)
{
    for (const uint8_t *id = NULL; (id = store_next_pool(view, scope_id, id));) {
        struct held_pool *held = held_pool_find(&prober->proxy.origin_pools, view, scope_id, id);
        if (!held)
            return false;
        follow_pool(prober, scope_id, held);
        cached_release(&held->cached);
    }
    return true;
}

/* Tells whether there were any. */
static bool remove_unseen(struct prober *prober)
{
    size_t before = prober->origin_count;
    for (struct list *link = prober->all.next, *next; link != &prober->all; link = next) {
        next = link->next;
        struct watched *watched = CONTAINER_OF(link, struct watched, among_all);
        if (watched->seen_in != prober->reading)
            remove_watched(prober, watched);
    }
    return prober->origin_count < before;
}

static bool is_watched(uint64_t key, void *prober)
{
    return find_watched(prober, key);
}

static void read_store(struct prober *prober, const struct store_view *view)
{
    prober->reading++;
    prober->passed_over = 0;
    struct store_row row;
    bool is_on = !(switched_off(view) & MODULE(MONITORS));
    for (bool has_scope = is_on && table_first(view, TABLE_SCOPES, BYTES(""), &row); has_scope;
         has_scope = table_next(view, TABLE_SCOPES, &row))
        if (row.key.length == STORE_ID_SIZE && !follow_scope(prober, view, row.key.data))
            return;
    if (remove_unseen(prober) && prober->passed_over)
        return; /* The next reading finds room for them. */
    /* An earlier prober may have left some. */
    if (!prober->generation)
        findings_forget_unless(is_watched, prober);
    prober->generation = store_view_generation(view);
    if (prober->passed_over && prober->passed_over != prober->reported_passed_over)
        log_warning("%zu origins are not checked: the limits are %d for an organization and %d in all",
                    prober->passed_over, MAX_ORIGINS_FOR_ONE, MAX_ORIGINS_FOR_ALL);
    prober->reported_passed_over = prober->passed_over;
}

static uint64_t cpu_time_ms(void)
{
    return (uint64_t)clock() / (CLOCKS_PER_SEC / 1000);
}

static void on_look(struct timer *timer)
{
    struct prober *prober = CONTAINER_OF(timer, struct prober, look);
    struct proxy *proxy = &prober->proxy;
    uint64_t began_at = cpu_time_ms();
    const struct store_view *view = store_view_begin(proxy->store);
    if (view && store_view_generation(view) != prober->generation)
        read_store(prober, view);
    if (view)
        store_view_end(proxy->store);
    timer_start(proxy->loop, timer, LOOK_EVERY_MS + REST_PER_READING * (cpu_time_ms() - began_at));
    /* Setting TLS up is most of what a prober would cost an edge that has no monitors. */
    if (prober->origin_count && !proxy->origin_tls.context &&
        !origin_tls_start(&proxy->origin_tls, &proxy->tls, prober->roots))
        _Exit(EXIT_FAILURE);
}

bool prober_start(struct loop *loop, struct store *store, const union endpoint *resolver, struct public_roots *roots)
{
    static struct prober prober;
    struct proxy *proxy = &prober.proxy;
    uint64_t random[2];
    if (getrandom(random, sizeof random, 0) != sizeof random) {
        log_error("cannot get random numbers: %s", strerror(errno));
        return false;
    }
    proxy->secret = random[0];
    proxy->tenants.seed = proxy->names.table.seed = proxy->pool.shelves.seed = random[1];
    prober.clients.seed = prober.origins.seed = random[1];
    proxy->loop = proxy->pool.loop = proxy->names.loop = loop;
    proxy->store = store;
    /* Each probe has a deadline of its own, which comes first. */
    proxy->options.timeouts.connect = proxy->options.timeouts.origin = proxy->options.timeouts.stream =
        2 * PROBE_MAX_TIMEOUT_MS;
    list_init(&proxy->pool.idle.items);
    list_init(&proxy->names.all.items);
    tls_server_init(&proxy->tls, store, random[1]);
    held_pools_init(&proxy->origin_pools, random[1]);

    prober.roots = roots;
    prober.schedule.proxy = proxy;
    list_init(&prober.schedule.waiting);
    list_init(&prober.all);
    prober.look.on_expiry = on_look;
    timer_start(loop, &prober.look, 0);
    tzset(); /* A certificate's dates would otherwise have libc open a file. */
    proxy->names.client = dns_client_create(loop, resolver);
    return proxy->names.client != NULL;
}
