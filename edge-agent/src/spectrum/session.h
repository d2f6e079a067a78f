/* What TCP connections and UDP flows have in common: admission, organizations' shares, and review after a change. */
#pragma once

#include "http/proxy.h"
#include "spectrum/application.h"
#include "spectrum/preface.h"

/* One organization's sessions, of one transport. */
struct share {
    struct table_entry entry;
    uint8_t organization_id[STORE_ID_SIZE];
    size_t count;
    struct holdings unsettled;
};

/* One server's, of one transport. */
struct sessions {
    struct proxy *proxy;
    size_t limit;
    size_t count;
    struct table shares;
    struct holdings unsettled; /* Those that give way to new ones. */
    struct list by_review;     /* The one that was reviewed longest ago first. */
    struct timer review;
    size_t left_in_round;
    uint64_t next_warning_at;
};

struct session;

struct session_kind {
    /* Whether it may go on, now that its port has this application, which is its own and admits its client. */
    bool (*review)(struct session *session, const struct store_view *view, const struct application *application);
    /* Must call session_leave. */
    void (*end)(struct session *session);
};

/* Zero it and set the first three. It lives inside its owner. */
struct session {
    const struct session_kind *kind;
    struct sessions *sessions;
    struct passage passage;

    uint8_t application_id[STORE_ID_SIZE];
    struct tenant *tenant;
    struct share *share;
    struct holding among_unsettled;
    struct list among_all;
    uint64_t reviewed_in;       /* A generation of the store. */
    struct destination reached; /* Its address has no length until the owner has chosen an origin. */
};

/* They must be all zero. */
void sessions_init(struct sessions *sessions, struct proxy *proxy, size_t limit);

/* Room for one application. */
struct arena session_arena(void);

/*
 * Finds the port's application, judges the client, and makes room by ending an unsettled session. After success the
 * session is unsettled itself, and `application` lies in `arena`.
 */
bool session_enter(struct session *session, struct arena *arena, struct application *application);

/* Reviews it out of turn. If it fails, the owner must end it. */
bool session_is_still_allowed(struct session *session);

/* From now on it gives way to no other. */
void session_settle(struct session *session);

static inline bool session_is_settled(const struct session *session)
{
    return !session->among_unsettled.among_all.next;
}

void session_leave(struct session *session);

/* Logs what happened on the session's port, unless something was logged in the last minute. */
void session_warn(const struct session *session, const char *event);
