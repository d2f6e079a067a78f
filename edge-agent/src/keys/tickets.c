#include "keys/tickets.h"

#include "keys/pause.h"
#include "store/tls.h"

#include <time.h>

enum {
    RETRY_MS = 10000
};

static struct {
    struct loop *loop;
    struct store *store;
    struct ticket_keys held;
    uint64_t generation; /* Of the store, when `source` was read. */
    struct digest source;
    uint64_t retry_at; /* A keyholder that is stuck must not hold up every resumption. */
} tickets;

void ticket_keys_start(struct loop *loop, struct store *store)
{
    tickets.loop = loop;
    tickets.store = store;
}

static void notice_changes(void)
{
    const struct store_view *view = store_view_begin(tickets.store);
    if (!view)
        return;
    if (store_view_generation(view) != tickets.generation) {
        struct store_message entry = {0};
        store_find_platform_tls(view, &entry);
        tickets.generation = store_view_generation(view);
        tickets.source = entry.hash;
        tickets.retry_at = 0;
    }
    store_view_end(tickets.store);
}

static void fetch_keys(void)
{
    struct key_request request = {KEY_LIST_TICKET_KEYS, platform_scope_id, platform_scope_id, BYTES("")};
    struct ticket_keys keys;
    bool is_fetched = pause_for_keyholder(request, true, &keys, sizeof keys) == sizeof keys;
    notice_changes();
    if (is_fetched)
        tickets.held = keys;
    else if (!pause_was_abandoned())
        tickets.retry_at = loop_now(tickets.loop) + RETRY_MS;
}

/* How many of the keys held may be used. Those of the hour before will do, since they include this one's. */
static size_t refresh(uint64_t now)
{
    notice_changes();
    uint64_t hour = now / TICKET_KEY_SECONDS;
    bool is_current = digest_equal(tickets.held.source, tickets.source) && tickets.held.hour == hour;
    if (!is_current && loop_now(tickets.loop) >= tickets.retry_at)
        fetch_keys();
    return digest_equal(tickets.held.source, tickets.source) && hour <= tickets.held.hour + 1 ? tickets.held.count : 0;
}

const struct ticket_key *ticket_key_current(void)
{
    uint64_t now = (uint64_t)time(NULL);
    for (size_t count = refresh(now); count; count--)
        if (tickets.held.items[count - 1].not_before <= now)
            return &tickets.held.items[count - 1];
    return NULL;
}

const struct ticket_key *ticket_key_find(const uint8_t name[static TICKET_NAME_SIZE])
{
    for (size_t count = refresh((uint64_t)time(NULL)); count; count--)
        if (memcmp(tickets.held.items[count - 1].name, name, TICKET_NAME_SIZE) == 0)
            return &tickets.held.items[count - 1];
    return NULL;
}
