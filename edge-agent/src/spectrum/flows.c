#include "spectrum/flows.h"

#include "http/origin/guard.h"
#include "spectrum/datagrams.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    HEADERS_SIZE = 28, /* Of IPv4 and UDP, so that an empty datagram has a weight too. */
    UNSETTLED_TIMEOUT_MS = 30 * 1000,
    MAX_EARLY_BYTES = 8 * 1024,
    KEY_SIZE = 2 * (16 + 2),
};

struct flows {
    struct sessions sessions;
    const struct spectrum_options *options;
    struct table by_passage;
    struct datagrams batch;
};

/* What is needed only until an origin has been chosen. */
struct search {
    struct flow *flow;
    struct arena arena;
    struct application application;
    size_t first_origin;
    struct name_waiter waiter;
    struct timer wake;
    struct buffer early; /* Datagrams, each after its length in two bytes. */
};

struct flow {
    struct session session;
    struct table_entry entry;
    uint8_t key[KEY_SIZE];
    struct flow_entrance *entrance;
    struct search *search;
    struct watch origin;
    uint64_t origin_hash; /* Of the origin as the application lists it. */
    Selvedge__SpectrumPort__Preface preface;
    uint32_t reply_factor;
    uint64_t credit; /* In bytes. */
    bool was_answered;
    struct timer silence;
};

static struct proxy *proxy_of(const struct flow *flow)
{
    return flow->session.sessions->proxy;
}

static void drop_search(struct flow *flow)
{
    struct search *search = flow->search;
    if (!search)
        return;
    list_remove(&search->waiter.link);
    timer_stop(&search->wake);
    buffer_clear(&search->early);
    arena_clear(&search->arena);
    free(search);
    flow->search = NULL;
}

static void end(struct session *session)
{
    struct flow *flow = CONTAINER_OF(session, struct flow, session);
    if (flow->origin.fd >= 0)
        loop_close(proxy_of(flow)->loop, &flow->origin);
    drop_search(flow);
    timer_stop(&flow->silence);
    table_remove(&flow->entrance->flows->by_passage, &flow->entry);
    flow->entrance->flow_count--;
    session_leave(session);
    free(flow);
}

static uint64_t hash_of(const struct store_origin *origin)
{
    return bytes_hash(origin->hostname, bytes_hash(bytes_of(&origin->address, sizeof origin->address), origin->port));
}

/* A client may never pause, so a flow must not outlast its origin's place in the application. */
static bool review(struct session *session, const struct store_view *view, const struct application *application)
{
    (void)view;
    struct flow *flow = CONTAINER_OF(session, struct flow, session);
    flow->reply_factor = application->udp_reply_factor;
    flow->preface = application->port->preface;
    for (size_t i = 0; i < application->port->n_origins; i++) {
        struct store_origin origin = application_origin(application, i);
        if (hash_of(&origin) == flow->origin_hash)
            return true;
    }
    return false;
}

static void on_silence(struct timer *timer)
{
    end(&CONTAINER_OF(timer, struct flow, silence)->session);
}

static void note_activity(struct flow *flow)
{
    uint64_t timeout_ms = (uint64_t)flow->entrance->flows->options->timeout_seconds * 1000;
    if (!session_is_settled(&flow->session) && timeout_ms > UNSETTLED_TIMEOUT_MS)
        timeout_ms = UNSETTLED_TIMEOUT_MS;
    timer_start(proxy_of(flow)->loop, &flow->silence, timeout_ms);
}

static void reply(struct flow *flow, struct bytes payload)
{
    if (!preface_take_from_reply(&payload, flow->preface, &flow->session.passage)) {
        session_warn(&flow->session, "dropped a reply that does not repeat the Simple Proxy Protocol's header");
    } else if (flow->credit < HEADERS_SIZE + payload.length) {
        session_warn(&flow->session, "dropped a reply beyond the allotment's reply factor");
    } else {
        flow->credit -= HEADERS_SIZE + payload.length;
        flow->was_answered = true;
        datagram_reply(flow->entrance->watch.fd, &flow->session.passage, payload);
        note_activity(flow);
    }
}

static void on_replies(struct watch *watch, uint32_t events)
{
    (void)events;
    struct flow *flow = CONTAINER_OF(watch, struct flow, origin);
    struct datagrams *batch = &flow->entrance->flows->batch;
    int count = datagrams_receive(batch, watch->fd);
    for (int i = 0; i < count; i++)
        reply(flow, datagram_payload(batch, (size_t)i));
    /* The client's next datagram then chooses an origin afresh. EMSGSIZE only tells of the path's MTU. */
    if (count < 0 && errno != EAGAIN && errno != EMSGSIZE)
        end(&flow->session);
}

/* Fails if the origin has refused an earlier one. */
static bool forward(struct flow *flow, struct bytes payload)
{
    uint8_t room[PREFACE_MAX_SIZE];
    struct writer preface = writer_on(room, sizeof room);
    preface_write(&preface, flow->preface, &flow->session.passage);
    struct iovec parts[] = {{room, preface.length}, {(void *)payload.data, payload.length}};
    struct msghdr message = {.msg_iov = parts, .msg_iovlen = COUNT_OF(parts)};
    return sendmsg(flow->origin.fd, &message, MSG_DONTWAIT) >= 0 || errno != ECONNREFUSED;
}

static bool is_allowed(const struct flow *flow, const struct ip_address *address, uint16_t port)
{
    struct store *store = proxy_of(flow)->store;
    const struct store_view *view = store_view_begin(store);
    if (!view)
        return false;
    struct store_origin_policy policy;
    store_read_origin_policy(view, flow->search->application.organization_id, &policy);
    bool verdict = origin_is_allowed(&policy, address, port);
    store_view_end(store);
    return verdict;
}

static bool connect_to(struct flow *flow, const struct ip_address *listed, uint16_t port)
{
    struct ip_address address = origin_unmapped(listed);
    if (!is_allowed(flow, &address, port))
        return false;
    union endpoint endpoint = endpoint_of(&address, port);
    int fd = flow->origin.fd = socket(endpoint.any.sa_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return false;
    if (connect(fd, &endpoint.any, endpoint_size(&endpoint)) != 0 ||
        !loop_add(proxy_of(flow)->loop, &flow->origin, EPOLLIN)) {
        close(fd);
        flow->origin.fd = -1;
        return false;
    }
    flow->session.reached.address = address;
    put_u16(flow->session.reached.port, port);
    return true;
}

static void finish_search(struct flow *flow)
{
    for (struct reader early = reader_on(buffer_bytes(&flow->search->early)); early.rest.length;)
        forward(flow, read_bytes(&early, read_u16(&early)));
    drop_search(flow);
}

/* Fails if no origin can be used. Otherwise the flow has one, or waits for a name. */
static bool find_origin(struct flow *flow)
{
    struct search *search = flow->search;
    size_t count = search->application.port->n_origins;
    for (size_t i = 0; i < count; i++) {
        struct store_origin origin = application_origin(&search->application, (search->first_origin + i) % count);
        struct address_set set = {{origin.address}, .count = origin.address.length > 0};
        flow->origin_hash = hash_of(&origin);
        if (!set.count && names_look_up(&proxy_of(flow)->names, flow->session.tenant, origin.hostname, &search->waiter,
                                        &set) == NAME_PENDING)
            return true;
        /* As for TCP, IPv6 is used when IPv4 is lacking. */
        size_t preferred = set.ipv4_count ? set.ipv4_count : set.count;
        for (size_t at = 0; at < set.count; at++) {
            if (connect_to(flow, &set.items[at < preferred ? (at + search->first_origin) % preferred : at],
                           origin.port)) {
                finish_search(flow);
                return true;
            }
        }
    }
    session_warn(&flow->session, "no origin has an address that is allowed and can be reached");
    return false;
}

static void on_name_known(struct timer *timer)
{
    struct flow *flow = CONTAINER_OF(timer, struct search, wake)->flow;
    if (!find_origin(flow))
        end(&flow->session);
}

static void hold(struct search *search, struct bytes payload)
{
    if (buffer_bytes(&search->early).length + 2 + payload.length > MAX_EARLY_BYTES)
        return;
    struct writer writer = buffer_writer(&search->early);
    write_u16(&writer, (uint16_t)payload.length);
    write_bytes(&writer, payload);
    buffer_append(&search->early, &writer);
}

/* One forged datagram "from" a port of an edge would have two origins answer each other for ever. */
static bool comes_from_an_edge(const struct flows *flows, const union endpoint *client)
{
    bool is_our_port = false;
    for (size_t i = 0; i < flows->options->count && !is_our_port; i++)
        is_our_port = endpoint_port(&flows->options->endpoints[i]) == endpoint_port(client);
    struct store *store = flows->sessions.proxy->store;
    const struct store_view *view = is_our_port ? store_view_begin(store) : NULL;
    if (!view)
        return is_our_port;
    struct store_origin_policy policy;
    store_read_origin_policy(view, platform_scope_id, &policy);
    struct ip_address address = endpoint_address(client);
    bool is_own = ip_ranges_contain(policy.own_ranges, &address);
    store_view_end(store);
    return is_own;
}

static struct flow *open_flow(struct flow_entrance *entrance, const struct passage *passage, struct bytes key)
{
    static const struct session_kind kind = {review, end};
    struct flows *flows = entrance->flows;
    if (!endpoint_port(&passage->client) || comes_from_an_edge(flows, &passage->client))
        return NULL;
    struct flow *flow = malloc(sizeof *flow);
    struct search *search = flow ? malloc(sizeof *search) : NULL;
    if (!search) {
        free(flow);
        return NULL;
    }
    *search = (struct search){
        .flow = flow,
        .arena = session_arena(),
        .first_origin = (uint32_t)proxy_next_id(flows->sessions.proxy),
        .waiter.wake = &search->wake,
        .wake.on_expiry = on_name_known,
    };
    *flow = (struct flow){
        .session = {&kind, &flows->sessions, .passage = *passage},
        .entrance = entrance,
        .search = search,
        .origin = {-1, on_replies},
        .silence.on_expiry = on_silence,
    };
    if (!session_enter(&flow->session, &search->arena, &search->application)) {
        drop_search(flow);
        free(flow);
        return NULL;
    }
    flow->preface = search->application.port->preface;
    flow->reply_factor = search->application.udp_reply_factor;
    memcpy(flow->key, key.data, key.length);
    table_add(&flows->by_passage, &flow->entry, bytes_of(flow->key, key.length));
    entrance->flow_count++;
    if (find_origin(flow))
        return flow;
    end(&flow->session);
    return NULL;
}

static struct flow *flow_for(struct flow_entrance *entrance, const struct passage *passage)
{
    uint8_t room[KEY_SIZE];
    struct writer key = writer_on(room, sizeof room);
    passage_write(&key, passage);
    struct table_entry *entry = table_find(&entrance->flows->by_passage, writer_bytes(&key));
    return entry ? CONTAINER_OF(entry, struct flow, entry) : open_flow(entrance, passage, writer_bytes(&key));
}

static void take(struct flow *flow, struct bytes payload)
{
    flow->credit += (HEADERS_SIZE + payload.length) * flow->reply_factor;
    if (flow->was_answered)
        session_settle(&flow->session);
    note_activity(flow);
    if (flow->search)
        hold(flow->search, payload);
    else if (!forward(flow, payload))
        end(&flow->session);
}

static void on_datagrams(struct watch *watch, uint32_t events)
{
    (void)events;
    struct flow_entrance *entrance = CONTAINER_OF(watch, struct flow_entrance, watch);
    struct datagrams *batch = &entrance->flows->batch;
    int count = datagrams_receive(batch, watch->fd);
    for (size_t i = 0; (int)i < count; i++) {
        struct passage passage;
        struct flow *flow =
            datagram_passage(batch, i, &entrance->endpoint, &passage) ? flow_for(entrance, &passage) : NULL;
        if (flow)
            take(flow, datagram_payload(batch, i));
    }
}

struct flows *flows_create(struct proxy *proxy, const struct spectrum_options *options, size_t limit)
{
    struct flows *flows = calloc(1, sizeof *flows);
    if (!flows)
        return NULL;
    flows->options = options;
    flows->by_passage.seed = proxy->tenants.seed;
    sessions_init(&flows->sessions, proxy, limit);
    return flows;
}

bool flows_listen(struct flows *flows, struct flow_entrance *entrance, int fd, const union endpoint *endpoint)
{
    /* Unlike DNS, a service cannot be asked to keep its datagrams short, so they may be fragmented. */
    if (endpoint->any.sa_family == AF_INET)
        setsockopt(fd, IPPROTO_IP, IP_MTU_DISCOVER, &(int){IP_PMTUDISC_WANT}, sizeof(int));
    else
        setsockopt(fd, IPPROTO_IPV6, IPV6_MTU_DISCOVER, &(int){IPV6_PMTUDISC_WANT}, sizeof(int));
    *entrance = (struct flow_entrance){{fd, on_datagrams}, flows, *endpoint, 0};
    return loop_add(flows->sessions.proxy->loop, &entrance->watch, EPOLLIN);
}
