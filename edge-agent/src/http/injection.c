#include "http/injection.h"

#include "apps/csp.h"
#include "apps/injector.h"
#include "apps/pages.h"
#include "apps/stored.h"
#include "apps/validators.h"
#include "http/body/changes.h"
#include "http/recoding.h"

struct injection {
    struct digest script;
    enum page_interest interest;
    struct revalidation revalidation;
};

static bool find_script(struct exchange *exchange, struct digest *script)
{
    struct tenant *tenant = exchange->route.tenant;
    uint64_t generation = store_view_generation(exchange->view);
    if (tenant->apps_read_in != generation) {
        tenant->has_apps = store_find_app_script(exchange->view, tenant->zone_id, &tenant->app_script);
        tenant->apps_read_in = generation;
    }
    *script = tenant->app_script;
    return tenant->has_apps;
}

enum http_failure injection_prepare_request(struct exchange *exchange)
{
    struct http_request *request = &exchange->request;
    struct digest script;
    if (exchange->off & MODULE(APPS) || !find_script(exchange, &script) || request->wants_websocket)
        return FAILURE_NONE;
    struct injection *injection = arena_allocate(&exchange->arena, sizeof *injection);
    if (!injection)
        return FAILURE_EDGE_BUSY;
    *injection = (struct injection){.script = script, .interest = page_interest_of(request)};
    exchange->injection = injection;
    if (injection->interest < PAGE_UNLIKELY || http_fields_named(&request->fields, BYTES("Range")))
        return FAILURE_NONE;

    bool may_be_page = injection->interest >= PAGE_POSSIBLE;
    if (may_be_page)
        recoding_offer_cheap_coding(exchange);
    bool is_ready =
        !http_request_is_get_or_head(request) ||
        validators_unwrap(&request->fields, &script, may_be_page, &exchange->arena, &injection->revalidation);
    return is_ready ? FAILURE_NONE : FAILURE_EDGE_BUSY;
}

/* A cache must not show a visitor the copy that a script fetched, nor the reverse. */
static void vary_by_interest(struct http_fields *fields, enum page_interest interest)
{
    const char *deciding = "Sec-Fetch-Dest";
    if (interest == PAGE_AS_XHR_DATA || interest == PAGE_NOT_TO_BE_CHANGED)
        deciding = interest == PAGE_AS_XHR_DATA ? "X-Requested-With" : "Cache-Control";
    http_fields_add(fields, FIELD_OTHER, BYTES("Vary"), bytes_of_text(deciding));
}

static void describe_tagged_page(struct exchange *exchange)
{
    const struct injection *injection = exchange->injection;
    struct http_response *response = &exchange->response;
    changes_drop_byte_claims(&response->fields);
    validators_wrap(response, &injection->script, &injection->revalidation, &exchange->arena);
    /* A 304's Vary replaces the stored one, and many an origin leaves its own out. */
    if (response->status != 304 || http_fields_named(&response->fields, BYTES("Vary")))
        vary_by_interest(&response->fields, injection->interest);
    /* Only the body shows by how much it grows. */
    response->body.has_length &= response->body.follows;
}

static bool admit_bundle(struct exchange *exchange, struct tag_terms *terms)
{
    return csp_admit_bundle(&exchange->response.fields, &exchange->request, &exchange->injection->script,
                            &exchange->arena, terms);
}

/* Fails, with the body as it was, if the page must or can get no tag. */
static bool tag_page(struct exchange *exchange, enum page_charset charset)
{
    const struct injection *injection = exchange->injection;
    struct http_response *response = &exchange->response;
    enum content_coding coding = coding_of_response(&response->fields);
    struct tag_terms terms;
    if (coding == CODING_OTHER || (response->body.has_length && !response->body.length))
        return false;
    if (!response->body.follows)
        return admit_bundle(exchange, &terms);

    struct injector *injector = arena_allocate(&exchange->arena, sizeof *injector);
    if (!injector || !recoding_can_decode(exchange) || !admit_bundle(exchange, &terms) || !recoding_decode(exchange))
        return false;
    struct writer tag = writer_on(injector->tag, sizeof injector->tag);
    app_write_tag(&tag, &injection->script, &terms);
    rewriter_init(&injector->rewriter, writer_bytes(&tag), charset, injection->interest == PAGE_FOR_DISPLAY);
    injector_join(injector, exchange_body_flow(exchange), &response->body);
    return true;
}

/* The origin would have said so, had it been shown the visitor's validators. */
static void answer_not_modified(struct exchange *exchange)
{
    struct http_response *response = &exchange->response;
    exchange_stop_source(exchange);
    response->status = 304;
    response->reason = BYTES("Not Modified");
    response->body = (struct http_body){0};
    http_fields_remove(&response->fields, FIELD_CONTENT_TYPE);
    http_fields_remove_named(&response->fields, BYTES("Content-Encoding"));
    exchange->page = BYTES("");
    exchange->source = EXCHANGE_FROM_PAGE;
}

void injection_begin(struct exchange *exchange)
{
    const struct injection *injection = exchange->injection;
    struct http_response *response = &exchange->response;
    if (!injection || exchange->source != EXCHANGE_FROM_ORIGIN)
        return;
    if (response->status == 304 && injection->revalidation.unwrapped.length) {
        /* These fields will replace those of the visitor's copy. */
        struct tag_terms terms;
        admit_bundle(exchange, &terms);
        describe_tagged_page(exchange);
        return;
    }
    enum page_charset charset;
    bool is_page = response_is_page(response, &charset);
    if (is_page && injection->interest < PAGE_UNLIKELY)
        vary_by_interest(&response->fields, injection->interest);
    else if (is_page && tag_page(exchange, charset))
        describe_tagged_page(exchange);
    else if (response->status == 200 && validators_match_withheld(&injection->revalidation, &response->fields))
        answer_not_modified(exchange);
}
