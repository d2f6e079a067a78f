#include "peers/lookout.h"

#include "base/log.h"
#include "base/table.h"
#include "peers/call.h"
#include "peers/judgement.h"
#include "store/roster.h"
#include "store/switches.h"

#include <errno.h>
#include <stdlib.h>

enum {
    LOOK_EVERY_MS = 200
};

struct peer {
    char name[MAX_PEER_NAME + 1];
    struct table_entry entry;
    struct list among_all;
    uint64_t seen_in; /* A reading. */
    size_t place;
    union endpoint endpoints[MAX_HEALTH_ENDPOINTS];
    size_t endpoint_count;

    struct peer_judgement judgement;
    bool has_ever_answered;
    struct timer pause;
    struct health_call call;
    size_t tried; /* Endpoints, in this probe. */
    bool has_failed;
    int error;
};

static struct {
    struct loop *loop;
    struct store *store;
    struct timer look;
    struct table by_name;
    struct list all;
    uint64_t reading;
    struct digest roster_hash;
    uint32_t pause_ms;
    uint32_t timeout_ms;
    bool is_unlisted;
    bool is_off;
} lookout;

static void announce(const struct peer *peer, enum edge_health found, enum peer_verdict before)
{
    char address[ENDPOINT_TEXT_SIZE];
    const char *cause = found == HEALTH_FILLING ? "it has yet to get its zones" : "its answer is not a healthy edge's";
    if (peer->judgement.verdict == PEER_DEAD)
        log_warning("%s is taken for dead, at %s: %s", peer->name, endpoint_format(&peer->call.endpoint, address),
                    peer->error ? strerror(peer->error) : cause);
    else if (before == PEER_DEAD)
        log_info("%s is back", peer->name);
}

static void conclude(struct peer *peer, enum edge_health found)
{
    enum peer_verdict before = peer->judgement.verdict;
    if (found != HEALTH_UNDECIDED)
        peer_judge(&peer->judgement, found);
    if (peer->judgement.verdict != before) {
        verdict_set(peer->place, peer->entry.key, peer->judgement.verdict);
        announce(peer, found, before);
    }
    timer_start(lookout.loop, &peer->pause, lookout.pause_ms);
}

/* It says nothing of a peer that this edge lacks descriptors, or has never had a route to its family of addresses. */
static bool is_evidence(const struct peer *peer, int error)
{
    return error == ECONNREFUSED || error == EHOSTUNREACH || (error == ENETUNREACH && peer->has_ever_answered);
}

static void try_next_endpoint(struct peer *peer)
{
    while (peer->tried < peer->endpoint_count) {
        if (health_call_start(&peer->call, &peer->endpoints[peer->tried++], lookout.timeout_ms))
            return;
        peer->error = errno;
        peer->has_failed |= is_evidence(peer, peer->error);
    }
    conclude(peer, peer->has_failed ? HEALTH_BROKEN : HEALTH_UNDECIDED);
}

static void on_call_end(struct health_call *call, enum edge_health found, int error)
{
    struct peer *peer = CONTAINER_OF(call, struct peer, call);
    peer->error = error;
    if (found == HEALTH_BROKEN) {
        peer->has_failed = true;
        try_next_endpoint(peer);
        return;
    }
    peer->has_ever_answered = true;
    conclude(peer, found);
}

static void on_pause_end(struct timer *timer)
{
    struct peer *peer = CONTAINER_OF(timer, struct peer, pause);
    peer->tried = 0;
    peer->has_failed = false;
    try_next_endpoint(peer);
}

static void stop_probing(struct peer *peer)
{
    health_call_stop(&peer->call);
    timer_stop(&peer->pause);
}

static struct peer *add_peer(const struct store_peer *listed, size_t place)
{
    struct peer *peer = calloc(1, sizeof *peer);
    if (!peer)
        return NULL;
    memcpy(peer->name, listed->name.data, listed->name.length);
    peer->judgement.verdict = verdict_of(place, listed->name); /* An earlier prober may have left one. */
    peer->pause.on_expiry = on_pause_end;
    peer->call.loop = lookout.loop;
    peer->call.on_end = on_call_end;
    table_add(&lookout.by_name, &peer->entry, bytes_of(peer->name, listed->name.length));
    list_append(&lookout.all, &peer->among_all);
    return peer;
}

static void remove_peer(struct peer *peer)
{
    stop_probing(peer);
    table_remove(&lookout.by_name, &peer->entry);
    list_remove(&peer->among_all);
    free(peer);
}

static bool has_endpoints_of(const struct peer *peer, const struct store_peer *listed)
{
    bool are_alike = peer->endpoint_count == listed->endpoint_count;
    for (size_t i = 0; are_alike && i < listed->endpoint_count; i++)
        are_alike = bytes_equal(bytes_of(&peer->endpoints[i], endpoint_size(&peer->endpoints[i])),
                                bytes_of(&listed->endpoints[i], endpoint_size(&listed->endpoints[i])));
    return are_alike;
}

/* Fails when memory runs out. */
static bool follow_peer(const struct store_peer *listed, size_t place)
{
    struct table_entry *entry = table_find(&lookout.by_name, listed->name);
    struct peer *peer = entry ? CONTAINER_OF(entry, struct peer, entry) : add_peer(listed, place);
    if (!peer)
        return false;
    peer->seen_in = lookout.reading;
    peer->place = place;
    if (!listed->endpoint_count)
        peer->judgement = (struct peer_judgement){0};
    if (peer_is_this_edge(listed->name) || has_endpoints_of(peer, listed))
        return true;
    stop_probing(peer);
    memcpy(peer->endpoints, listed->endpoints, sizeof peer->endpoints);
    peer->endpoint_count = listed->endpoint_count;
    /* Spread out, so that a large fleet is not asked all at once. */
    if (peer->endpoint_count)
        timer_start(lookout.loop, &peer->pause, bytes_hash(listed->name, loop_now(lookout.loop)) % lookout.pause_ms);
    return true;
}

static void follow_roster(const struct store_roster *roster)
{
    lookout.reading++;
    lookout.pause_ms = roster->probe_pause_ms ? roster->probe_pause_ms : 1;
    lookout.timeout_ms = roster->probe_timeout_ms;
    size_t count = 0;
    bool is_listed = false;
    struct reader peers = reader_on(roster->peers);
    for (struct store_peer listed; count < MAX_PEERS && read_peer(&peers, &listed); count++) {
        if (lookout.is_off)
            listed.endpoint_count = 0;
        if (!follow_peer(&listed, count))
            return;
        is_listed |= peer_is_this_edge(listed.name);
    }
    for (struct list *link = lookout.all.next, *next; link != &lookout.all; link = next) {
        next = link->next;
        struct peer *peer = CONTAINER_OF(link, struct peer, among_all);
        if (peer->seen_in == lookout.reading)
            verdict_set(peer->place, peer->entry.key, peer->judgement.verdict);
        else
            remove_peer(peer);
    }
    verdicts_set_count(count);
    lookout.roster_hash = roster->hash;
    if (count && !is_listed && !lookout.is_unlisted)
        log_warning("no edge of the fleet has this one's --name, so its health endpoint cannot follow a drain");
    lookout.is_unlisted = count && !is_listed;
}

static void on_look(struct timer *timer)
{
    timer_start(lookout.loop, timer, LOOK_EVERY_MS);
    const struct store_view *view = store_view_begin(lookout.store);
    if (!view)
        return;
    struct store_roster roster;
    store_find_roster(view, &roster);
    bool is_off = switched_off(view) & MODULE(PEER_PROBES);
    if (is_off != lookout.is_off)
        lookout.roster_hash = (struct digest){0};
    lookout.is_off = is_off;
    if (!digest_equal(roster.hash, lookout.roster_hash))
        follow_roster(&roster);
    store_view_end(lookout.store);
}

void lookout_start(struct loop *loop, struct store *store)
{
    lookout.loop = loop;
    lookout.store = store;
    list_init(&lookout.all);
    lookout.look.on_expiry = on_look;
    timer_start(loop, &lookout.look, 0);
}
