#include "spectrum/session.h"

#include "base/log.h"
#include "http/origin/guard.h"

#include <stdlib.h>

enum {
    APPLICATION_ROOM = 256 * 1024,
    REVIEW_INTERVAL_MS = 250,
    REVIEWS_PER_TURN = 128,
    WARNING_INTERVAL_MS = 60 * 1000,
};

struct arena session_arena(void)
{
    return arena_with_limit(APPLICATION_ROOM);
}

static struct port_key port_of(const struct session *session)
{
    return port_key_of(session->passage.transport, endpoint_port(&session->passage.edge));
}

static bool is_admitted(const struct session *session, const struct store_view *view,
                        const struct application *application, struct arena *arena)
{
    struct ip_address client = endpoint_address(&session->passage.client);
    return application_admits(application, view, session->sessions->proxy->geo, &client, arena);
}

static bool has_allowed_origin(const struct session *session, const struct store_view *view,
                               const struct application *application)
{
    struct store_origin_policy policy;
    store_read_origin_policy(view, application->organization_id, &policy);
    const struct destination *reached = &session->reached;
    return !reached->address.length || origin_is_allowed(&policy, &reached->address, load_u16(reached->port));
}

static bool passes_review(struct session *session, const struct store_view *view)
{
    struct arena arena = session_arena();
    struct application application;
    bool passes = application_find_in_zone(view, session->tenant->zone_id, port_of(session), &arena, &application) &&
                  memcmp(application.port->application_id.data, session->application_id, STORE_ID_SIZE) == 0 &&
                  is_admitted(session, view, &application, &arena) && has_allowed_origin(session, view, &application) &&
                  session->kind->review(session, view, &application);
    arena_clear(&arena);
    return passes;
}

bool session_is_still_allowed(struct session *session)
{
    struct store *store = session->sessions->proxy->store;
    const struct store_view *view = store_view_begin(store);
    if (!view)
        return false;
    bool passes = passes_review(session, view);
    store_view_end(store);
    return passes;
}

/* Fails if even the one that has waited longest is up to date. */
static bool review_next(struct sessions *sessions)
{
    struct store *store = sessions->proxy->store;
    const struct store_view *view = sessions->count ? store_view_begin(store) : NULL;
    if (!view)
        return false;
    struct session *session = CONTAINER_OF(sessions->by_review.next, struct session, among_all);
    uint64_t generation = store_view_generation(view);
    bool is_due = session->reviewed_in != generation;
    bool passes = !is_due || passes_review(session, view);
    store_view_end(store);
    if (!passes) {
        session->kind->end(session);
    } else if (is_due) {
        session->reviewed_in = generation;
        list_remove(&session->among_all);
        list_append(&sessions->by_review, &session->among_all);
    }
    return is_due;
}

/* Each turn of the loop does a few, and a round covers each session once, however often the store changes. */
static void on_review(struct timer *timer)
{
    struct sessions *sessions = CONTAINER_OF(timer, struct sessions, review);
    if (!sessions->left_in_round)
        sessions->left_in_round = sessions->count;
    for (size_t done = 0; sessions->left_in_round && done < REVIEWS_PER_TURN; done++)
        sessions->left_in_round = review_next(sessions) ? sessions->left_in_round - 1 : 0;
    if (sessions->count)
        timer_start(sessions->proxy->loop, timer, sessions->left_in_round ? 1 : REVIEW_INTERVAL_MS);
}

void sessions_init(struct sessions *sessions, struct proxy *proxy, size_t limit)
{
    sessions->proxy = proxy;
    sessions->limit = limit;
    sessions->shares.seed = proxy->tenants.seed;
    sessions->review.on_expiry = on_review;
    list_init(&sessions->unsettled.items);
    list_init(&sessions->by_review);
}

static struct share *find_share(struct sessions *sessions, const uint8_t *organization_id)
{
    struct table_entry *entry = table_find(&sessions->shares, bytes_of(organization_id, STORE_ID_SIZE));
    return entry ? CONTAINER_OF(entry, struct share, entry) : NULL;
}

static struct share *add_share(struct sessions *sessions, const uint8_t *organization_id)
{
    struct share *share = calloc(1, sizeof *share);
    if (!share)
        return NULL;
    memcpy(share->organization_id, organization_id, STORE_ID_SIZE);
    list_init(&share->unsettled.items);
    table_add(&sessions->shares, &share->entry, bytes_of(share->organization_id, STORE_ID_SIZE));
    return share;
}

/* An organization that has half of all there may be pushes out only its own. */
static bool make_room(struct sessions *sessions, const uint8_t *organization_id)
{
    const struct share *share = find_share(sessions, organization_id);
    struct session *oldest;
    if (share && share->count >= (sessions->limit + 1) / 2) {
        if (!share->unsettled.count)
            return false;
        oldest = CONTAINER_OF(share->unsettled.items.next, struct session, among_unsettled.among_own);
    } else if (sessions->count >= sessions->limit) {
        if (!sessions->unsettled.count)
            return false;
        oldest = CONTAINER_OF(sessions->unsettled.items.next, struct session, among_unsettled.among_all);
    } else {
        return true;
    }
    oldest->kind->end(oldest);
    return true;
}

bool session_enter(struct session *session, struct arena *arena, struct application *application)
{
    struct sessions *sessions = session->sessions;
    const struct store_view *view = store_view_begin(sessions->proxy->store);
    if (!view)
        return false;
    session->reviewed_in = store_view_generation(view);
    bool is_welcome =
        application_find(view, port_of(session), arena, application) && is_admitted(session, view, application, arena);
    store_view_end(sessions->proxy->store);
    if (!is_welcome)
        return false;
    if (!make_room(sessions, application->organization_id)) {
        session_warn(session, "refused a client, since the organization or the server is at its limit");
        return false;
    }
    if (!(session->tenant = tenant_find(&sessions->proxy->tenants, application->zone_id)))
        return false;
    session->share = find_share(sessions, application->organization_id);
    if (!session->share && !(session->share = add_share(sessions, application->organization_id))) {
        tenant_release(session->tenant);
        return false;
    }
    memcpy(session->application_id, application->port->application_id.data, STORE_ID_SIZE);
    session->share->count++;
    sessions->count++;
    holding_add(&session->among_unsettled, &sessions->unsettled, &session->share->unsettled);
    list_append(&sessions->by_review, &session->among_all);
    if (!timer_is_running(&sessions->review))
        timer_start(sessions->proxy->loop, &sessions->review, REVIEW_INTERVAL_MS);
    return true;
}

void session_settle(struct session *session)
{
    if (!session_is_settled(session))
        holding_remove(&session->among_unsettled, &session->sessions->unsettled, &session->share->unsettled);
}

void session_leave(struct session *session)
{
    session_settle(session);
    list_remove(&session->among_all);
    session->sessions->count--;
    tenant_release(session->tenant);
    struct share *share = session->share;
    if (--share->count)
        return;
    table_remove(&session->sessions->shares, &share->entry);
    free(share);
}

void session_warn(const struct session *session, const char *event)
{
    struct sessions *sessions = session->sessions;
    uint64_t now = loop_now(sessions->proxy->loop);
    if (now < sessions->next_warning_at)
        return;
    sessions->next_warning_at = now + WARNING_INTERVAL_MS;
    log_warning("%s/%u: %s", session->passage.transport == IPPROTO_TCP ? "tcp" : "udp",
                endpoint_port(&session->passage.edge), event);
}
