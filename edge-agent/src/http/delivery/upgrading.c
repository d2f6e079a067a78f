#include "apps/pages.h"
#include "delivery/links.h"
#include "http/body/changes.h"
#include "http/delivery/delivery.h"
#include "http/https.h"
#include "http/recoding.h"
#include "tls/choice.h"

enum {
    PIECE = 16 * 1024
};

struct upgrading {
    struct body_stage stage;
    struct link_upgrader upgrader;
    struct bytes output;
    uint8_t output_room[LINKS_MOST_OUTPUT(PIECE)];
};

static bool is_wanted(const struct exchange *exchange)
{
    const struct delivery *delivery = exchange->delivery;
    return delivery && delivery->settings->upgrades_links && delivery->may_change_body &&
           exchange->connection->is_secure && !(exchange->off & MODULE(HTTPS_REWRITES));
}

enum http_failure upgrading_prepare_request(struct exchange *exchange)
{
    if (is_wanted(exchange) && page_interest_of(&exchange->request) >= PAGE_POSSIBLE &&
        !http_fields_named(&exchange->request.fields, BYTES("Range")))
        recoding_offer_cheap_coding(exchange);
    return FAILURE_NONE;
}

static bool is_proxied_and_certified(struct exchange *exchange, const struct store_view *view, struct bytes host)
{
    const uint8_t *zone_id = exchange->route.tenant->zone_id;
    struct store_route route;
    if (!store_find_route(view, host, &route) || memcmp(route.zone_id, zone_id, STORE_ID_SIZE) != 0)
        return false;
    uint8_t room[DOMAIN_MAX_NAME];
    struct domain_path path;
    return has_certificate(view, zone_id, domain_to_path(domain_from_text(host, room), &path));
}

/* Of other zones' hosts the edge knows too little: their visitors may be sent elsewhere. */
static bool serves_https(void *context, struct bytes host)
{
    struct exchange *exchange = context;
    if (bytes_equal_ignoring_case(host, exchange->request.host))
        return true;
    const struct store_view *view = store_view_begin(exchange->proxy->store);
    if (!view)
        return false;
    bool is_served = is_proxied_and_certified(exchange, view, host);
    store_view_end(exchange->proxy->store);
    return is_served;
}

static enum http_event next(struct body_stage *stage, size_t room, struct bytes *data)
{
    struct upgrading *self = CONTAINER_OF(stage, struct upgrading, stage);
    while (!self->output.length) {
        struct bytes piece;
        struct writer out = writer_on(self->output_room, sizeof self->output_room);
        enum http_event event = body_stage_pull(stage, room ? PIECE : 0, &piece);
        if (event == HTTP_EVENT_DATA)
            links_feed(&self->upgrader, piece, &out);
        else if (event == HTTP_EVENT_END && self->upgrader.held_length)
            links_end(&self->upgrader, &out);
        else
            return event;
        self->output = writer_bytes(&out);
    }
    if (!room)
        return body_stage_rest(stage);
    *data = bytes_of(self->output.data, self->output.length < room ? self->output.length : room);
    self->output = bytes_after(self->output, data->length);
    return HTTP_EVENT_DATA;
}

static bool join(struct exchange *exchange)
{
    struct link_terms terms = {.serves_https = serves_https, .context = exchange};
    const struct store_view *view = store_view_begin(exchange->proxy->store);
    if (!view)
        return false;
    bool has_ports = https_find_ports(view, &terms.http_port, &terms.https_port);
    store_view_end(exchange->proxy->store);
    struct upgrading *self = has_ports ? arena_allocate(&exchange->arena, sizeof *self) : NULL;
    if (!self || !recoding_decode(exchange))
        return false;
    memset(self, 0, offsetof(struct upgrading, output_room));
    self->stage.next = next;
    self->upgrader.terms = terms;
    body_flow_add(exchange_body_flow(exchange), &self->stage);
    return true;
}

void upgrading_begin(struct exchange *exchange)
{
    struct http_response *response = &exchange->response;
    if (!is_wanted(exchange) || exchange->source != EXCHANGE_FROM_ORIGIN)
        return;
    if (response->status == 304)
        changes_describe_unmodified(response, &exchange->request.fields, &exchange->arena);
    enum page_charset charset;
    if (!response_is_page(response, &charset) || charset == CHARSET_UTF_16LE || charset == CHARSET_UTF_16BE)
        return;
    if (response->body.follows ? join(exchange) : http_request_is_head(&exchange->request))
        changes_describe(response, &exchange->arena);
}
