#include "http/delivery/error_pages.h"

#include "http/delivery/delivery.h"
#include "rules/geo.h"
#include "store/format.h"

#include <ctype.h>

#define OCCASION(name) SELVEDGE__ERROR_PAGE__OCCASION__##name
#define BLANK(name) SELVEDGE__PAGE_PART__BLANK__##name

/* Gives the parts from where they lie, so a crowd that is being blocked holds no copies. */
struct page_source {
    struct body_stage stage;
    const struct exchange *exchange;
    struct error_pages *pages;
    const Selvedge__ErrorPage *page;
    size_t step; /* Each part takes two: its text, and its blank. */
    struct bytes rest;
    struct bytes fillings[BLANK(EXPLANATION) + 1];
    uint8_t filling_room[1024];
};

static Selvedge__ErrorPage__Occasion occasion_of(enum http_failure failure)
{
    switch (failure) {
    case FAILURE_BLOCKED:
        return OCCASION(BLOCK);
    case FAILURE_RATE_LIMITED:
        return OCCASION(RATE_LIMIT);
    case FAILURE_MAINTENANCE:
        return OCCASION(MAINTENANCE);
    case FAILURE_MISDIRECTED: /* The connection may be another zone's. */
        return OCCASION(OCCASION_UNSPECIFIED);
    default:
        return http_failure_is_origins(failure) ? OCCASION(ORIGIN_ERROR) : OCCASION(EDGE_ERROR);
    }
}

/* None of it is the visitor's to choose, and none needs escaping. */
static void fill_blanks(struct page_source *source, enum http_failure failure)
{
    const struct exchange *exchange = source->exchange;
    struct geo_place place = geo_find(exchange->proxy->geo, &exchange->client);
    struct writer room = writer_on(source->filling_room, sizeof source->filling_room);
    bool is_placed = isalnum((uint8_t)place.country[0]) && isalnum((uint8_t)place.country[1]);
    write_bytes(&room, is_placed ? bytes_of(place.country, sizeof place.country) : BYTES("XX"));
    source->fillings[BLANK(COUNTRY)] = writer_bytes(&room);
    size_t start = room.length;
    write_decimal(&room, exchange->response.status);
    source->fillings[BLANK(STATUS)] = bytes_after(writer_bytes(&room), start);
    start = room.length;
    http_write_explanation(&room, failure);
    source->fillings[BLANK(EXPLANATION)] = bytes_after(writer_bytes(&room), start);
    source->fillings[BLANK(RAY_ID)] = exchange->request.ray;
    source->fillings[BLANK(CLIENT_IP)] = exchange->request.visitor_address;
}

static struct bytes text_of_step(const struct page_source *source, size_t step)
{
    const Selvedge__PagePart *part = source->page->parts[step / 2];
    return step % 2 ? source->fillings[part->blank] : bytes_of_field(part->text);
}

static enum http_event next(struct body_stage *stage, size_t room, struct bytes *data)
{
    struct page_source *source = CONTAINER_OF(stage, struct page_source, stage);
    if (!source->exchange->has_responded)
        return room ? HTTP_EVENT_HEAD : HTTP_EVENT_NONE;
    while (!source->rest.length && source->step < 2 * source->page->n_parts)
        source->rest = text_of_step(source, source->step++);
    if (!source->rest.length)
        return HTTP_EVENT_END;
    *data = bytes_of(source->rest.data, source->rest.length < room ? source->rest.length : room);
    source->rest = bytes_after(source->rest, data->length);
    return room ? HTTP_EVENT_DATA : HTTP_EVENT_NONE;
}

static void release(struct body_stage *stage)
{
    cached_release(&CONTAINER_OF(stage, struct page_source, stage)->pages->cached);
}

/* A new reference, or NULL. */
static struct error_pages *find_pages(struct exchange *exchange)
{
    struct proxy *proxy = exchange->proxy;
    const struct store_view *view = exchange->view ? exchange->view : store_view_begin(proxy->store);
    if (!view)
        return NULL;
    struct cached *cached = entry_cache_find(&proxy->error_pages, view, exchange->route.tenant->zone_id, NULL);
    if (!exchange->view)
        store_view_end(proxy->store);
    return cached ? CONTAINER_OF(cached, struct error_pages, cached) : NULL;
}

void error_page_replace(struct exchange *exchange, enum http_failure failure)
{
    if (failure == FAILURE_MAINTENANCE)
        maintenance_add_fields(exchange);
    struct error_pages *pages =
        exchange->route.tenant && !(exchange->off & MODULE(ERROR_PAGES)) ? find_pages(exchange) : NULL;
    if (!pages)
        return;
    const Selvedge__ErrorPage *page = error_page_for(pages, occasion_of(failure));
    struct page_source *source = page ? arena_allocate(&exchange->arena, sizeof *source) : NULL;
    if (!source) {
        cached_release(&pages->cached);
        return;
    }
    *source = (struct page_source){
        .stage = {.next = next, .release = release}, .exchange = exchange, .pages = pages, .page = page};
    fill_blanks(source, failure);
    struct http_body *body = &exchange->response.body;
    body->length = 0;
    for (size_t step = 0; step < 2 * page->n_parts; step++)
        body->length += text_of_step(source, step).length;
    body->follows &= body->length > 0;
    exchange->page = BYTES("");
    if (body->follows)
        body_flow_add(&exchange->flow, &source->stage);
    else
        release(&source->stage);
}
