#include "http/redirect_loop.h"

/* Signing in may take a few. Browsers give up after 16 or 20. */
enum {
    MAX_COOKIE_REDIRECTS = 4
};

static bool take_port(struct bytes *text, struct bytes port)
{
    struct bytes rest = *text;
    if (!port.length || !bytes_take_prefix_ignoring_case(&rest, BYTES(":")) ||
        !bytes_take_prefix_ignoring_case(&rest, port))
        return false;
    *text = rest;
    return true;
}

/* An origin that names no port means the usual one, which on this platform is the one that the visitor used. */
static bool is_own_address(const struct exchange *exchange, struct bytes address)
{
    const struct http_request *request = &exchange->request;
    if (!bytes_take_prefix_ignoring_case(&address, BYTES("https://")) ||
        !bytes_take_prefix_ignoring_case(&address, request->host))
        return false;
    if (!take_port(&address, request->port))
        take_port(&address, BYTES("443"));
    return bytes_equal(address.length ? address : BYTES("/"), exchange->asked_target);
}

/* A form that is answered with its own address is not sent again. */
static bool repeats_request(const struct exchange *exchange)
{
    const struct http_request *request = &exchange->request;
    const struct http_response *response = &exchange->response;
    bool keeps_method = response->status == 307 || response->status == 308 ||
                        (response->status >= 301 && response->status <= 303 && http_request_is_get_or_head(request));
    const struct http_field *location = keeps_method ? http_fields_named(&response->fields, BYTES("location")) : NULL;
    return location && is_own_address(exchange, location->value);
}

static uint32_t hash_address(const struct exchange *exchange)
{
    return (uint32_t)bytes_hash(exchange->asked_target, bytes_hash(exchange->request.host, 0));
}

/* It goes on from where the run stood when the request began, so requests side by side do not add up. */
static enum http_failure lengthen_run(struct exchange *exchange)
{
    struct redirect_run run = {hash_address(exchange), 1};
    if (exchange->earlier_redirects.address_hash == run.address_hash)
        run.length += exchange->earlier_redirects.length;
    bool is_loop = run.length > MAX_COOKIE_REDIRECTS;
    exchange->connection->redirects = is_loop ? (struct redirect_run){0} : run;
    return is_loop ? FAILURE_REDIRECT_LOOP : FAILURE_NONE;
}

enum http_failure stop_redirect_loop(struct exchange *exchange)
{
    const struct http_request *request = &exchange->request;
    struct http_response *response = &exchange->response;
    struct connection *connection = exchange->connection;
    if (!connection->is_secure || exchange->policy->settings->mode != SELVEDGE__ZONE_TLS__MODE__FLEXIBLE)
        return FAILURE_NONE;
    if (!repeats_request(exchange)) {
        if (connection->redirects.length && connection->redirects.address_hash == hash_address(exchange))
            connection->redirects.length = 0;
        return FAILURE_NONE;
    }
    if (!http_fields_named(&response->fields, BYTES("set-cookie")))
        return FAILURE_REDIRECT_LOOP;

    /*
     * The cookie may be all that the origin wants, and only asking again will tell. So the browser must not answer
     * from its cache, and a visitor that returns no cookie proves nothing.
     */
    http_fields_replace(&response->fields, BYTES("Cache-Control"), BYTES("no-store"));
    return http_fields_named(&request->fields, BYTES("cookie")) ? lengthen_run(exchange) : FAILURE_NONE;
}
