#include "spectrum/relay.h"

#include "http/connection.h"
#include "http/origin/dial.h"
#include "tls/client_certificate.h"
#include "tls/negotiation.h"

#include <netinet/tcp.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_UNSENT = 2 << 20, /* With less than a few pipes' worth, bulk costs many more wake-ups. */
    KEEPALIVE_PROBES = 5,
    USER_TIMEOUT_LEAD_MS = 250,
};

enum stage {
    GREETING_CLIENT,
    DIALING,
    GREETING_ORIGIN,
    CARRYING,
};

/* What is needed only until bytes flow. */
struct opening {
    struct arena arena;
    struct application application;
    struct negotiation negotiation;
    struct route route;
    struct dial dial;
    struct store_origin origins[STORE_MAX_ORIGINS];
};

struct relay {
    struct session session;
    enum stage stage;
    struct opening *opening;
    struct timer wake;
    struct timer deadline; /* Of a handshake. */
    struct stream client;
    struct tls_terms tls;
    struct origin_link *origin;
    struct lane lanes[2];
};

static struct relays *relays_of(const struct relay *relay)
{
    return CONTAINER_OF(relay->session.sessions, struct relays, sessions);
}

static struct proxy *proxy_of(const struct relay *relay)
{
    return relay->session.sessions->proxy;
}

static void set(int fd, int level, int option, uint32_t value)
{
    setsockopt(fd, level, option, &value, sizeof value);
}

/*
 * Keepalives notice a dead peer only while nothing waits to be sent, and TCP_USER_TIMEOUT only while something does, or
 * a probe is out. It then overrides the count of probes, so it falls just before the last one's time is up.
 */
void relay_tune_socket(int fd, uint32_t timeout_seconds)
{
    uint32_t interval = timeout_seconds >= 2 * KEEPALIVE_PROBES ? timeout_seconds / (2 * KEEPALIVE_PROBES) : 1;
    uint32_t probes = timeout_seconds >= 2 * KEEPALIVE_PROBES ? KEEPALIVE_PROBES : timeout_seconds / 2;
    set(fd, SOL_SOCKET, SO_KEEPALIVE, true);
    set(fd, IPPROTO_TCP, TCP_KEEPIDLE, timeout_seconds - probes * interval);
    set(fd, IPPROTO_TCP, TCP_KEEPINTVL, interval);
    set(fd, IPPROTO_TCP, TCP_KEEPCNT, probes);
    set(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, timeout_seconds * 1000 - USER_TIMEOUT_LEAD_MS);
    set(fd, SOL_SOCKET, SO_OOBINLINE, true); /* Or the urgent byte would be lost. */
    set(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, MAX_UNSENT);
}

static void reset_on_close(int fd)
{
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
}

static void drop_opening(struct relay *relay)
{
    if (!relay->opening)
        return;
    dial_stop(&relay->opening->dial);
    negotiation_clear(&relay->opening->negotiation);
    arena_clear(&relay->opening->arena);
    free(relay->opening);
    relay->opening = NULL;
}

/* `close_stream` is stream_close, or stream_reset so that neither peer takes what it got for the whole. */
static void destroy(struct relay *relay, void (*close_stream)(struct stream *))
{
    for (size_t i = 0; i < COUNT_OF(relay->lanes); i++)
        lane_clear(&relay->lanes[i]);
    close_stream(&relay->client);
    if (relay->origin) {
        close_stream(&relay->origin->stream);
        free(relay->origin->session);
        free(relay->origin);
    }
    drop_opening(relay);
    client_certificate_destroy(relay->tls.client_certificate);
    timer_stop(&relay->wake);
    timer_stop(&relay->deadline);
    proxy_of(relay)->visitor_count--;
    session_leave(&relay->session);
    free(relay);
}

static void end(struct session *session)
{
    destroy(CONTAINER_OF(session, struct relay, session), stream_reset);
}

/* Whether the client has shown a valid certificate, if the zone requires one for the application's name. */
static bool has_credentials(struct relay *relay, const struct store_view *view, const struct application *application)
{
    struct tls_policy *policy = tls_policy_find(&proxy_of(relay)->tls.policies, view, application->zone_id);
    if (!policy)
        return false;
    const Selvedge__ClientCertificateHost *rule =
        tls_policy_client_rule(policy, bytes_of_text(application->port->host));
    bool has_them = !rule || !rule->is_required ||
                    client_certificate_judge(relay->tls.client_certificate, policy, view) == CLIENT_VALID;
    tls_policy_release(policy);
    return has_them;
}

static bool review(struct session *session, const struct store_view *view, const struct application *application)
{
    struct relay *relay = CONTAINER_OF(session, struct relay, session);
    return !application->port->tls || relay->stage == GREETING_CLIENT || has_credentials(relay, view, application);
}

static void start_dialing(struct relay *relay)
{
    struct opening *opening = relay->opening;
    opening->route = (struct route){
        .generation = relay->session.reviewed_in,
        .tenant = relay->session.tenant,
        .origins = opening->origins,
        .origin_count = opening->application.port->n_origins,
    };
    memcpy(opening->route.organization_id, opening->application.organization_id, STORE_ID_SIZE);
    for (size_t i = 0; i < opening->route.origin_count; i++)
        opening->origins[i] = application_origin(&opening->application, i);
    timer_stop(&relay->deadline);
    dial_start(&opening->dial, proxy_of(relay), &opening->route, DIAL_REUSE_NONE, &relay->wake);
    relay->stage = DIALING;
}

static bool is_welcome_after_handshake(struct relay *relay)
{
    struct opening *opening = relay->opening;
    struct store *store = proxy_of(relay)->store;
    if (!negotiation_conclude(&opening->negotiation, relay->client.tls, &relay->tls) ||
        memcmp(relay->tls.zone_id, opening->application.zone_id, STORE_ID_SIZE) != 0)
        return false;
    const struct store_view *view = store_view_begin(store);
    if (!view)
        return false;
    bool is_welcome = has_credentials(relay, view, &opening->application);
    store_view_end(store);
    return is_welcome;
}

/* This and the next two fail if the relay must end. Each moves on to the next stage when it is done. */
static bool greet_client(struct relay *relay)
{
    struct stream *client = &relay->client;
    struct negotiation *negotiation = &relay->opening->negotiation;
    if (!client->tls && !client->is_readable)
        return true;
    negotiation->service_host = bytes_of_text(relay->opening->application.port->host);
    if (!client->tls && !stream_start_tls(client, negotiation_start(negotiation, &proxy_of(relay)->tls)))
        return false;
    enum handshake_status status = stream_shake_hands(client);
    if (status == HANDSHAKE_PAUSED && negotiation_answer_hello(negotiation, client->tls))
        status = stream_shake_hands(client);
    if (status != HANDSHAKE_DONE)
        return status != HANDSHAKE_FAILED && !client->has_error;
    if (!is_welcome_after_handshake(relay))
        return false;
    stream_write(client);
    start_dialing(relay);
    return true;
}

static void start_carrying(struct relay *relay)
{
    struct pipes *pipes = &relays_of(relay)->pipes;
    relay->lanes[0] = (struct lane){.pipes = pipes, .from = &relay->client, .to = &relay->origin->stream};
    relay->lanes[1] = (struct lane){.pipes = pipes, .from = &relay->origin->stream, .to = &relay->client};
    timer_stop(&relay->deadline);
    drop_opening(relay);
    session_settle(&relay->session);
    relay->stage = CARRYING;
}

/* It comes before TLS, and in a segment of its own, which some origins insist on. A new socket has room for it. */
static bool send_preface(struct relay *relay)
{
    uint8_t room[PREFACE_MAX_SIZE];
    struct writer preface = writer_on(room, sizeof room);
    preface_write(&preface, relay->opening->application.port->preface, &relay->session.passage);
    return !preface.length ||
           send(relay->origin->stream.watch.fd, room, preface.length, MSG_NOSIGNAL) == (ssize_t)preface.length;
}

static bool start_greeting_origin(struct relay *relay)
{
    struct proxy *proxy = proxy_of(relay);
    const struct application *application = &relay->opening->application;
    struct origin_terms terms = {.is_strict = application->port->tls == SELVEDGE__SPECTRUM_PORT__TLS__STRICT};
    struct writer host = writer_on(terms.host, sizeof terms.host - 1);
    write_text(&host, application->port->host);
    relay->origin->session =
        origin_session_start(&proxy->origin_tls, application->zone_id, &terms, &relay->origin->stream);
    timer_start(proxy->loop, &relay->deadline, proxy->options.timeouts.connect);
    relay->stage = GREETING_ORIGIN;
    return relay->origin->session;
}

static bool dial(struct relay *relay)
{
    struct opening *opening = relay->opening;
    enum dial_status status = dial_advance(&opening->dial, &relay->origin);
    if (status == DIAL_FAILED)
        session_warn(&relay->session, opening->dial.failure == FAILURE_FORBIDDEN_ORIGIN
                                          ? "the origin's address is not allowed"
                                          : "no origin could be reached");
    if (status != DIAL_CONNECTED)
        return status == DIAL_WAITING;
    relay->session.reached = relay->origin->destination;
    /* A review that came while it was connecting had no address to judge. */
    if (relay->session.reviewed_in != opening->route.generation && !session_is_still_allowed(&relay->session))
        return false;
    relay_tune_socket(relay->origin->stream.watch.fd, relays_of(relay)->timeout_seconds);
    if (!send_preface(relay))
        return false;
    if (opening->application.port->tls >= SELVEDGE__SPECTRUM_PORT__TLS__FULL)
        return start_greeting_origin(relay);
    start_carrying(relay);
    return true;
}

static bool greet_origin(struct relay *relay)
{
    enum handshake_status status = stream_shake_hands(&relay->origin->stream);
    if (status == HANDSHAKE_DONE)
        start_carrying(relay);
    else if (status == HANDSHAKE_FAILED)
        session_warn(&relay->session, "the origin's TLS handshake failed, or its certificate is not trusted");
    return status != HANDSHAKE_FAILED;
}

static void carry(struct relay *relay)
{
    enum lane_status up = lane_advance(&relay->lanes[0]);
    enum lane_status down = lane_advance(&relay->lanes[1]);
    if (up == LANE_CUT || down == LANE_CUT)
        destroy(relay, stream_reset);
    else if (up == LANE_OVER && down == LANE_OVER)
        destroy(relay, stream_close);
    else if (up == LANE_BUSY || down == LANE_BUSY)
        timer_start(proxy_of(relay)->loop, &relay->wake, 0);
}

static void on_wake(struct timer *timer)
{
    struct relay *relay = CONTAINER_OF(timer, struct relay, wake);
    if ((relay->stage == GREETING_CLIENT && !greet_client(relay)) || (relay->stage == DIALING && !dial(relay)) ||
        (relay->stage == GREETING_ORIGIN && !greet_origin(relay)))
        destroy(relay, stream_reset);
    else if (relay->stage == CARRYING)
        carry(relay);
}

static void on_deadline(struct timer *timer)
{
    destroy(CONTAINER_OF(timer, struct relay, deadline), stream_reset);
}

/* A relay has two sockets, as a visitor with its origin does, so both count against one limit. */
static bool has_descriptors(struct proxy *proxy)
{
    return proxy->visitor_count + proxy->extra_streams / 2 < proxy->options.limits.connections ||
           connection_evict_one(proxy);
}

static bool admit(struct relay *relay, int fd)
{
    union endpoint *edge = &relay->session.passage.edge;
    if (getsockname(fd, &edge->any, &(socklen_t){sizeof *edge}) != 0 ||
        !(relay->opening = calloc(1, sizeof *relay->opening)))
        return false;
    relay->opening->arena = session_arena();
    if (!session_enter(&relay->session, &relay->opening->arena, &relay->opening->application))
        return false;
    if (has_descriptors(proxy_of(relay)))
        return true;
    session_leave(&relay->session);
    return false;
}

void relay_start(struct relays *relays, int fd, const union endpoint *client)
{
    static const struct session_kind kind = {review, end};
    struct proxy *proxy = relays->sessions.proxy;
    struct relay *relay = malloc(sizeof *relay);
    if (!relay) {
        close(fd);
        return;
    }
    *relay = (struct relay){
        .session = {&kind, &relays->sessions, .passage = {IPPROTO_TCP, .client = *client}},
        .wake.on_expiry = on_wake,
        .deadline.on_expiry = on_deadline,
    };
    if (!admit(relay, fd)) {
        reset_on_close(fd);
        close(fd);
    } else if (stream_open(&relay->client, proxy->loop, fd, &relay->wake)) {
        proxy->visitor_count++;
        if (relay->opening->application.port->tls)
            timer_start(proxy->loop, &relay->deadline, proxy->options.timeouts.handshake);
        else
            start_dialing(relay);
        timer_start(proxy->loop, &relay->wake, 0);
        return;
    } else {
        session_leave(&relay->session);
    }
    drop_opening(relay);
    free(relay);
}
