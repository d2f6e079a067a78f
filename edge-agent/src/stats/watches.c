#include "stats/watches.h"

enum {
    LAPSE_MS = 10 * 1000
};

static bool take_text(struct watch_text *text, ProtobufCBinaryData field)
{
    struct writer out = writer_on(text->data, sizeof text->data);
    write_bytes(&out, bytes_of(field.data, field.len));
    text->length = out.length;
    return !out.overflowed;
}

static bool take_watch(struct tail_watch *watch, const Selvedge__Watch *message)
{
    watch->is_of_all_zones = !message->zone_id.len;
    if (message->organization_id.len != RECORD_ID_SIZE ||
        (message->zone_id.len && message->zone_id.len != RECORD_ID_SIZE))
        return false;
    memcpy(watch->owner.organization_id, message->organization_id.data, RECORD_ID_SIZE);
    if (message->zone_id.len)
        memcpy(watch->owner.zone_id, message->zone_id.data, RECORD_ID_SIZE);
    watch->id = message->id;
    watch->only_threats = message->only_threats;
    watch->lowest_status = message->lowest_status;
    watch->highest_status = message->highest_status ? message->highest_status : UINT32_MAX;
    return take_text(&watch->method, message->method) && take_text(&watch->host, message->host) &&
           take_text(&watch->path_part, message->path_part) &&
           take_text(&watch->client_address, message->client_address) && take_text(&watch->country, message->country) &&
           take_text(&watch->cache_status, message->cache_status);
}

/* A server can write to its board too, so no index comes from there. */
void watches_post(struct watch_board *board, Selvedge__Watch *const *watches, size_t count, uint64_t now)
{
    uint64_t edition = atomic_load_explicit(&board->edition, memory_order_relaxed);
    if (!count && !board->list.count && edition % 2 == 0)
        return;
    atomic_store_explicit(&board->edition, edition | 1, memory_order_relaxed);
    atomic_thread_fence(memory_order_release);
    size_t taken = 0;
    for (size_t i = 0; i < count && i < MAX_WATCHES; i++)
        taken += take_watch(&board->list.items[taken], watches[i]);
    board->list.count = taken;
    board->list.lapses_at = now + LAPSE_MS;
    atomic_store_explicit(&board->edition, (edition | 1) + 1, memory_order_release);
}

uint64_t watches_copy(const struct watch_board *board, struct watch_list *copy)
{
    uint64_t edition = atomic_load_explicit(&board->edition, memory_order_acquire) & ~UINT64_C(1);
    size_t count = board->list.count;
    copy->count = count < MAX_WATCHES ? count : MAX_WATCHES;
    copy->lapses_at = board->list.lapses_at;
    memcpy(copy->items, board->list.items, copy->count * sizeof *copy->items);
    atomic_thread_fence(memory_order_acquire);
    if (atomic_load_explicit(&board->edition, memory_order_relaxed) != edition)
        copy->count = 0;
    return edition;
}
