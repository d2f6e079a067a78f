#include "http/origin/pool.h"

#include "base/writer.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SURELY_OPEN_MS = 1000, /* Common servers keep an idle connection for two seconds or more. */
    MAX_LABEL = sizeof(struct destination) + sizeof(struct origin_terms),
};

/* The idle links to one destination on the same terms, oldest first. It is never empty. */
struct shelf {
    struct table_entry entry;
    struct pool *pool;
    struct tenant *tenant;
    struct holdings links;
    uint8_t label[];
};

static struct bytes label_of(const struct destination *destination, const struct origin_terms *terms,
                             uint8_t room[static MAX_LABEL])
{
    struct writer label = writer_on(room, MAX_LABEL);
    write_bytes(&label, bytes_of(destination, sizeof *destination));
    if (terms)
        write_bytes(&label, bytes_of(terms, offsetof(struct origin_terms, host) + strlen(terms->host)));
    return writer_bytes(&label);
}

static struct shelf *find_shelf(struct pool *pool, struct bytes label)
{
    struct table_entry *entry = table_find(&pool->shelves, label);
    return entry ? CONTAINER_OF(entry, struct shelf, entry) : NULL;
}

static struct shelf *add_shelf(struct pool *pool, struct tenant *tenant, struct bytes label)
{
    struct shelf *shelf = malloc(sizeof *shelf + label.length);
    if (!shelf)
        return NULL;
    *shelf = (struct shelf){.pool = pool, .tenant = tenant_retain(tenant)};
    memcpy(shelf->label, label.data, label.length);
    list_init(&shelf->links.items);
    table_add(&pool->shelves, &shelf->entry, bytes_of(shelf->label, label.length));
    return shelf;
}

static void unshelve(struct origin_link *link)
{
    struct shelf *shelf = link->shelf;
    link->shelf = NULL;
    timer_stop(&link->check);
    list_remove(&link->on_shelf);
    holding_remove(&link->holding, &shelf->pool->idle, &shelf->tenant->idle_links);
    if (--shelf->links.count)
        return;
    table_remove(&shelf->pool->shelves, &shelf->entry);
    tenant_release(shelf->tenant);
    free(shelf);
}

void origin_link_close(struct origin_link *link)
{
    if (link->shelf)
        unshelve(link);
    stream_close(&link->stream);
    free(link->session);
    free(link);
}

/* Whatever an origin says unasked, be it goodbye or a surplus response, spoils the link. */
static bool is_silent(struct origin_link *link)
{
    return !link->stream.has_hung_up && !link->stream.has_error && !stream_read(&link->stream) &&
           buffer_is_empty(&link->stream.in);
}

static void on_check(struct timer *timer)
{
    struct origin_link *link = CONTAINER_OF(timer, struct origin_link, check);
    struct pool *pool = link->shelf->pool;
    uint64_t idle_ms = loop_now(pool->loop) - link->idle_since;
    if (idle_ms < pool->timeout_ms && is_silent(link))
        timer_start(pool->loop, timer, pool->timeout_ms - idle_ms);
    else
        origin_link_close(link);
}

static int open_socket(struct pool *pool, int family)
{
    int fd = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 || (errno != EMFILE && errno != ENFILE) || !pool->idle.count)
        return fd;
    origin_link_close(CONTAINER_OF(pool->idle.items.next, struct origin_link, holding.among_all));
    return socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

struct origin_link *pool_connect(struct pool *pool, const struct destination *destination, struct timer *wake)
{
    union endpoint endpoint = endpoint_of(&destination->address, load_u16(destination->port));
    int fd = open_socket(pool, endpoint.any.sa_family);
    if (fd < 0)
        return NULL;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    stream_limit_unsent(fd);
    bool has_started = connect(fd, &endpoint.any, endpoint_size(&endpoint)) == 0 || errno == EINPROGRESS;
    struct origin_link *link = has_started ? malloc(sizeof *link) : NULL;
    if (!link) {
        int error = errno;
        close(fd);
        errno = error;
        return NULL;
    }
    *link = (struct origin_link){.destination = *destination, .check.on_expiry = on_check};
    if (stream_open(&link->stream, pool->loop, fd, wake))
        return link;
    free(link);
    errno = ENOMEM;
    return NULL;
}

struct origin_link *pool_take(struct pool *pool, const struct link_demand *demand, struct timer *wake)
{
    uint8_t room[MAX_LABEL];
    struct bytes label = label_of(demand->destination, demand->terms, room);
    for (struct shelf *shelf; (shelf = find_shelf(pool, label));) {
        struct origin_link *link = CONTAINER_OF(shelf->links.items.previous, struct origin_link, on_shelf);
        if (demand->surely_open && loop_now(pool->loop) - link->idle_since > SURELY_OPEN_MS)
            return NULL;
        unshelve(link);
        link->stream.is_readable |= demand->surely_open;
        if (is_silent(link) && (!link->session || origin_session_is_fit(link->session, demand->generation))) {
            link->stream.wake = wake;
            link->is_reused = true;
            return link;
        }
        origin_link_close(link);
    }
    return NULL;
}

static struct origin_link *link_to_evict(struct pool *pool, struct tenant *tenant, const struct shelf *shelf)
{
    if (shelf && shelf->links.count >= pool->limit / 4)
        return CONTAINER_OF(shelf->links.items.next, struct origin_link, on_shelf);
    struct holding *holding = holding_to_evict(&pool->idle, &tenant->idle_links, pool->limit);
    return holding ? CONTAINER_OF(holding, struct origin_link, holding) : NULL;
}

void pool_keep(struct pool *pool, struct tenant *tenant, struct origin_link *link)
{
    if (!is_silent(link)) {
        origin_link_close(link);
        return;
    }
    uint8_t room[MAX_LABEL];
    struct bytes label = label_of(&link->destination, link->session ? origin_session_terms(link->session) : NULL, room);
    struct shelf *shelf = find_shelf(pool, label);
    struct origin_link *evicted = link_to_evict(pool, tenant, shelf);
    if (!shelf && !(shelf = add_shelf(pool, tenant, label))) {
        origin_link_close(link);
        return;
    }
    buffer_clear(&link->stream.in);
    buffer_clear(&link->stream.out);
    link->stream.wake = &link->check;
    link->shelf = shelf;
    link->idle_since = loop_now(pool->loop);
    list_append(&shelf->links.items, &link->on_shelf);
    shelf->links.count++;
    holding_add(&link->holding, &pool->idle, &tenant->idle_links);
    timer_start(pool->loop, &link->check, pool->timeout_ms);
    if (evicted)
        origin_link_close(evicted);
}
