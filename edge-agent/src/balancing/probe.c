#include "balancing/probe.h"

#include "base/unpack.h"

#include <stdio.h>

enum {
    ARENA_LIMIT = 1 << 20,
    HTTP_PORT = 80,
    HTTPS_PORT = 443,
};

static void end(struct probe *probe, enum check_fault fault, enum http_failure failure)
{
    probe->result.fault = (uint8_t)fault;
    probe->result.failure = (uint8_t)failure;
    probe->on_end(probe);
}

static void note_round_trip(struct probe *probe)
{
    uint64_t elapsed = loop_now(probe->proxy->loop) - probe->started_at;
    probe->result.round_trip_ms = elapsed < UINT16_MAX ? (uint16_t)(elapsed + !elapsed) : UINT16_MAX;
}

static void go_on_connecting(struct probe *probe)
{
    struct origin_link *link;
    enum dial_status status = dial_advance(&probe->fetch.dial, &link);
    if (status == DIAL_FAILED)
        end(probe, CHECK_GOT_NO_RESPONSE, probe->fetch.dial.failure);
    if (status != DIAL_CONNECTED)
        return;
    origin_link_close(link);
    note_round_trip(probe);
    end(probe, CHECK_PASSED, FAILURE_NONE);
}

static bool expects_status(const Selvedge__Monitor *monitor, unsigned status)
{
    for (size_t i = 0; i < monitor->n_expected_statuses; i++)
        if (status >= monitor->expected_statuses[i]->first && status <= monitor->expected_statuses[i]->last)
            return true;
    return false;
}

/* Adds to the body in lower case, and tells whether that now has the expected text. */
static bool completes_text(struct probe *probe, struct bytes data)
{
    struct bytes text = bytes_of_text(probe->monitor->expected_body);
    size_t searched = probe->body.length > text.length ? probe->body.length - text.length : 0;
    for (size_t i = 0; i < data.length; i++)
        write_u8(&probe->body, ascii_lower(data.data[i]));
    return !text.length || memmem(probe->body.data + searched, probe->body.length - searched, text.data, text.length);
}

/* Tells whether the event settles the probe, and if so how. */
static bool judge(struct probe *probe, enum http_event event, struct bytes data, enum check_fault *fault)
{
    switch (event) {
    case HTTP_EVENT_HEAD:
        note_round_trip(probe);
        probe->result.status = (uint16_t)probe->response.status;
        *fault = expects_status(probe->monitor, probe->response.status) ? CHECK_PASSED : CHECK_GOT_WRONG_STATUS;
        return *fault || !*probe->monitor->expected_body;
    case HTTP_EVENT_DATA:
        *fault = completes_text(probe, data) ? CHECK_PASSED : CHECK_GOT_WRONG_BODY;
        return !*fault || probe->body.length == PROBE_BODY_SIZE;
    case HTTP_EVENT_END:
        *fault = CHECK_GOT_WRONG_BODY;
        return true;
    case HTTP_EVENT_BROKEN:
        *fault = CHECK_GOT_NO_RESPONSE;
        return true;
    default:
        return false;
    }
}

static void go_on_fetching(struct probe *probe)
{
    for (bool has_moved = true; has_moved;) {
        has_moved = fetch_advance(&probe->fetch);
        struct bytes data = BYTES("");
        enum http_event event = fetch_next(&probe->fetch, PROBE_BODY_SIZE - probe->body.length, &data);
        enum check_fault fault;
        if (judge(probe, event, data, &fault)) {
            end(probe, fault, probe->fetch.failure);
            return;
        }
        has_moved |= event != HTTP_EVENT_NONE;
    }
}

static void on_wake(struct timer *timer)
{
    struct probe *probe = CONTAINER_OF(timer, struct probe, wake);
    bool is_first = !probe->has_started;
    probe->has_started = true;
    if (probe->monitor->type == SELVEDGE__MONITOR__TYPE__TCP) {
        if (is_first)
            dial_start(&probe->fetch.dial, probe->proxy, &probe->route, DIAL_REUSE_NONE, &probe->wake);
        go_on_connecting(probe);
    } else {
        if (is_first)
            fetch_start(&probe->fetch);
        go_on_fetching(probe);
    }
}

static void on_deadline(struct timer *timer)
{
    struct probe *probe = CONTAINER_OF(timer, struct probe, deadline);
    const struct origin_link *connecting = probe->fetch.dial.connecting;
    enum http_failure failure = FAILURE_ORIGIN_UNRESOLVED;
    if (probe->fetch.link)
        failure = FAILURE_ORIGIN_TOO_SLOW;
    else if (connecting)
        failure = connecting->session ? FAILURE_ORIGIN_HANDSHAKE_TIMEOUT : FAILURE_ORIGIN_CONNECT_TIMEOUT;
    end(probe, CHECK_GOT_NO_RESPONSE, failure);
}

/* Whose certificates from the Origin CA count. No zone's do under the organization's own id. */
static const uint8_t *tenant_of(const struct store_view *view, const uint8_t *organization_id,
                                const Selvedge__Monitor *monitor)
{
    const uint8_t *id = monitor->zone_id.data;
    if (monitor->zone_id.len != STORE_ID_SIZE)
        return organization_id;
    struct store_zone zone = decode_zone(id, store_read_section(view, id, KIND_ZONE));
    return bytes_equal(zone.organization_id, bytes_of(organization_id, STORE_ID_SIZE)) ? id : organization_id;
}

static bool find_route(struct probe *probe, const struct store_view *view, const uint8_t *organization_id,
                       const struct pool_origin *origin)
{
    struct store_origin target = origin->target;
    if (probe->monitor->port)
        target.port = target.tls_port = (uint16_t)probe->monitor->port;
    struct route *route = &probe->route;
    route->generation = store_view_generation(view);
    memcpy(route->organization_id, organization_id, STORE_ID_SIZE);
    route->tenant = tenant_find(&probe->proxy->tenants, tenant_of(view, organization_id, probe->monitor));
    return route->tenant && route_set_origins(route, &target, 1, &probe->arena);
}

static bool name_host(struct probe *probe, const struct pool_origin *origin)
{
    const struct store_origin *target = probe->route.origins;
    struct bytes host = origin->host.length ? origin->host : bytes_of_text(probe->monitor->host);
    bool is_target = !host.length;
    char address[INET6_ADDRSTRLEN];
    if (is_target)
        host = target->address.length ? bytes_of_text(ip_address_format(&target->address, address)) : target->hostname;

    bool is_https = probe->monitor->type == SELVEDGE__MONITOR__TYPE__HTTPS;
    struct origin_terms terms = {.is_strict = !probe->monitor->allows_insecure};
    snprintf(terms.host, sizeof terms.host, "%.*s", (int)host.length, (const char *)host.data);
    if (is_https &&
        !(probe->route.terms = (const void *)arena_copy(&probe->arena, bytes_of(&terms, sizeof terms)).data))
        return false;

    char authority[sizeof terms.host + sizeof "[]:65535"];
    struct writer writer = writer_on(authority, sizeof authority);
    bool is_bracketed = is_target && target->address.length == 16;
    write_text(&writer, is_bracketed ? "[" : "");
    write_bytes(&writer, host);
    write_text(&writer, is_bracketed ? "]" : "");
    uint16_t port = is_https ? target->tls_port : target->port;
    if (is_target && port != (is_https ? HTTPS_PORT : HTTP_PORT)) {
        write_u8(&writer, ':');
        write_decimal(&writer, port);
    }
    probe->request.host = arena_copy(&probe->arena, writer_bytes(&writer));
    return probe->request.host.data;
}

static bool write_request(struct probe *probe)
{
    const Selvedge__Monitor *monitor = probe->monitor;
    probe->request.method = monitor->asks_for_head ? BYTES("HEAD") : BYTES("GET");
    probe->request.target = bytes_of_text(monitor->path);
    struct http_fields *fields = &probe->request.fields;
    fields->capacity = monitor->n_headers + 2;
    if (!(fields->items = arena_allocate(&probe->arena, fields->capacity * sizeof *fields->items)))
        return false;
    for (size_t i = 0; i < monitor->n_headers; i++) {
        struct bytes name = bytes_of_text(monitor->headers[i]->name);
        http_fields_add(fields, FIELD_OTHER, name, bytes_of_text(monitor->headers[i]->value));
    }
    if (!http_fields_named(fields, BYTES("User-Agent")))
        http_fields_add(fields, FIELD_OTHER, BYTES("User-Agent"), BYTES("Selvedge-Health-Check/" SELVEDGE_VERSION));
    http_fields_add(fields, FIELD_OTHER, BYTES("Connection"), BYTES("close"));

    for (char *letter = monitor->expected_body; *letter; letter++)
        *letter = (char)ascii_lower((uint8_t)*letter);
    probe->body = writer_on(arena_allocate(&probe->arena, PROBE_BODY_SIZE), PROBE_BODY_SIZE);
    return probe->body.data;
}

bool probe_begin(struct probe *probe, const struct store_view *view, const uint8_t *organization_id,
                 const struct store_pool *pool, const struct pool_origin *origin)
{
    probe->arena = arena_with_limit(ARENA_LIMIT);
    bool lacked_room;
    probe->monitor = unpack(&selvedge__monitor__descriptor, pool->monitor, &probe->arena, &lacked_room);
    if (!probe->monitor || !find_route(probe, view, organization_id, origin))
        return false;
    if (probe->monitor->type != SELVEDGE__MONITOR__TYPE__TCP && (!name_host(probe, origin) || !write_request(probe)))
        return false;
    probe->fetch = (struct fetch){
        .proxy = probe->proxy,
        .wake = &probe->wake,
        .arena = &probe->arena,
        .route = &probe->route,
        .request = &probe->request,
        .response = &probe->response,
        .is_one_off = true,
    };
    struct loop *loop = probe->proxy->loop;
    probe->started_at = loop_now(loop);
    probe->wake.on_expiry = on_wake;
    probe->deadline.on_expiry = on_deadline;
    timer_start(loop, &probe->wake, 0);
    timer_start(loop, &probe->deadline, probe->monitor->timeout_ms);
    return true;
}

void probe_clear(struct probe *probe)
{
    fetch_stop(&probe->fetch);
    timer_stop(&probe->wake);
    timer_stop(&probe->deadline);
    route_release(&probe->route);
    arena_clear(&probe->arena);
}
