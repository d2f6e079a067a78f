#include "http/delivery/variants.h"

#include "http/caching/caching.h"
#include "http/recoding.h"

enum {
    MAX_VARIANT_SOURCE = 32 << 20
};

/* Stands first in the flow, in the place of the cached body. */
struct sender {
    struct body_stage stage;
    struct exchange *exchange;
    struct cache_object object;
    struct cache_waiter waiter;
    uint64_t offset;
    struct buffer piece;
};

/* Stands behind the encoder, and copies what passes into the cache. */
struct keeper {
    struct body_stage stage;
    struct cache *cache;
    struct cache_fill fill;
    struct cache_waiter waiter;
};

bool variant_is_possible(const struct exchange *exchange, struct digest *body_id)
{
    const struct http_body *body = &exchange->response.body;
    return !exchange->flow.last && (!body->has_length || body->length <= MAX_VARIANT_SOURCE) &&
           caching_identify_body(exchange, body_id);
}

static enum cache_status read_piece(struct sender *sender)
{
    buffer_compact(&sender->piece);
    struct writer out = buffer_writer(&sender->piece);
    if (!out.capacity)
        return CACHE_GONE;
    enum cache_status status = cache_read(sender->exchange->proxy->cache, &sender->object, sender->offset, out.data,
                                          out.capacity, &out.length, &sender->waiter);
    if (status != CACHE_OK)
        return status;
    sender->offset += out.length;
    return buffer_append(&sender->piece, &out) ? CACHE_OK : CACHE_GONE;
}

static enum http_event send_next(struct body_stage *stage, size_t room, struct bytes *data)
{
    struct sender *sender = CONTAINER_OF(stage, struct sender, stage);
    if (!sender->exchange->has_responded)
        return room ? HTTP_EVENT_HEAD : HTTP_EVENT_NONE;
    bool is_empty = buffer_is_empty(&sender->piece);
    if (is_empty && sender->offset == sender->object.length)
        return HTTP_EVENT_END;
    if (!room)
        return HTTP_EVENT_NONE;
    enum cache_status status = is_empty ? read_piece(sender) : CACHE_OK;
    if (status != CACHE_OK)
        return status == CACHE_WAIT ? HTTP_EVENT_NONE : HTTP_EVENT_BROKEN;
    struct bytes rest = buffer_bytes(&sender->piece);
    *data = bytes_of(rest.data, rest.length < room ? rest.length : room);
    buffer_take(&sender->piece, data->length);
    return HTTP_EVENT_DATA;
}

static void release_sender(struct body_stage *stage)
{
    struct sender *sender = CONTAINER_OF(stage, struct sender, stage);
    cache_stop_waiting(&sender->waiter);
    buffer_clear(&sender->piece);
}

/* The first piece is read at once, since the cached body can stand in only until it is let go. */
static bool send_stored(struct exchange *exchange, const struct cache_object *stored, uint64_t *length)
{
    static uint8_t head[CACHE_MAX_HEAD];
    struct sender *sender = arena_allocate(&exchange->arena, sizeof *sender);
    if (!sender)
        return false;
    *sender = (struct sender){
        .stage = {.next = send_next, .release = release_sender},
        .exchange = exchange,
        .object = *stored,
        .waiter.wake = exchange->fetch.wake,
    };
    size_t head_length;
    if (cache_read_head(exchange->proxy->cache, &sender->object, head, &head_length, &sender->waiter) != CACHE_OK ||
        read_piece(sender) != CACHE_OK) {
        release_sender(&sender->stage);
        return false;
    }
    exchange_stop_source(exchange);
    body_flow_add(&exchange->flow, &sender->stage);
    *length = sender->object.length;
    return true;
}

/* The visitor never waits for the disk: a copy that cannot keep up is given up. */
static enum http_event keep_next(struct body_stage *stage, size_t room, struct bytes *data)
{
    struct keeper *keeper = CONTAINER_OF(stage, struct keeper, stage);
    enum http_event event = body_stage_pull(stage, room, data);
    if (!keeper->fill.is_open)
        return event;
    if (event == HTTP_EVENT_END) {
        cache_fill_finish(keeper->cache, &keeper->fill);
    } else if (event == HTTP_EVENT_DATA) {
        struct bytes rest = *data;
        if (cache_fill_write(keeper->cache, &keeper->fill, &rest, &keeper->waiter) != CACHE_OK)
            stage->release(stage);
    }
    return event;
}

static void release_keeper(struct body_stage *stage)
{
    struct keeper *keeper = CONTAINER_OF(stage, struct keeper, stage);
    cache_stop_waiting(&keeper->waiter);
    cache_fill_abandon(keeper->cache, &keeper->fill);
}

static bool make_and_keep(struct exchange *exchange, const struct cache_key *key, enum content_coding coding)
{
    struct keeper *keeper = arena_allocate(&exchange->arena, sizeof *keeper);
    if (!keeper)
        return false;
    *keeper = (struct keeper){
        .stage = {.next = keep_next, .release = release_keeper},
        .cache = exchange->proxy->cache,
        .waiter.wake = exchange->fetch.wake,
    };
    if (cache_fill_begin(keeper->cache, key, &(struct cache_object){0}, 0, &keeper->fill) != CACHE_CLAIMED)
        return false;
    if (!cache_fill_head(keeper->cache, &keeper->fill, coding_name(coding), CACHE_UNKNOWN_LENGTH) ||
        !recoding_encode(exchange, coding, true)) {
        release_keeper(&keeper->stage);
        return false;
    }
    body_flow_add(&exchange->flow, &keeper->stage);
    return true;
}

bool variant_send(struct exchange *exchange, const struct digest *body_id, enum content_coding coding, uint64_t *length)
{
    struct cache *cache = exchange->proxy->cache;
    const struct bytes parts[] = {BYTES("compressed"), digest_bytes(body_id), coding_name(coding)};
    struct cache_key key;
    struct cache_found found;
    struct cache_waiter waiter = {.wake = exchange->fetch.wake};
    bool is_known =
        cache_key_make(cache, bytes_of(exchange->route.tenant->zone_id, STORE_ID_SIZE), parts, COUNT_OF(parts), &key) &&
        cache_find(cache, &key, &found, &waiter) == CACHE_OK;
    cache_stop_waiting(&waiter);
    if (!is_known)
        return false;
    if (found.stored.serial)
        return send_stored(exchange, &found.stored, length);
    return !found.filling.serial && make_and_keep(exchange, &key, coding);
}
