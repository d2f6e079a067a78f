#include "http/failure.h"

#include "http/page_parts.h"

enum {
    PAGE_SIZE_LIMIT = 4096
};

enum party {
    VISITOR,
    EDGE,
    ORIGIN,
    FIREWALL, /* It stands in the edge's place. */
};

struct explanation {
    unsigned status;
    enum party blame;
    const char *title;
    const char *proxy_status; /* RFC 9209 */
    const char *detail;
};

#define ERROR_TYPE(type) "selvedge; error=" #type

static const struct explanation explanations[] = {
    [FAILURE_MALFORMED] = {400, VISITOR, "Bad Request", ERROR_TYPE(http_request_error),
                           "The request is not valid HTTP, or its method is unknown."},
    [FAILURE_BAD_HOST] = {400, VISITOR, "Bad Request", ERROR_TYPE(http_request_error),
                          "The request must name exactly one valid host."},
    [FAILURE_BAD_FRAMING] = {400, VISITOR, "Bad Request", ERROR_TYPE(http_request_error),
                             "It is not clear where the request ends."},
    [FAILURE_HEAD_TOO_LARGE] = {431, VISITOR, "Request Header Fields Too Large", ERROR_TYPE(http_request_error),
                                "The address and headers exceed 32 KB, or there are more than 256 headers. Clearing "
                                "this site's cookies may help."},
    [FAILURE_VISITOR_TOO_SLOW] = {408, VISITOR, "Request Timeout", ERROR_TYPE(http_request_error),
                                  "The request did not arrive in time."},
    [FAILURE_EXPECTATION] = {417, VISITOR, "Expectation Failed", ERROR_TYPE(http_request_error),
                             "The only expectation that can be met is 100-continue."},
    [FAILURE_METHOD] = {501, VISITOR, "Not Implemented", ERROR_TYPE(http_request_denied),
                        "CONNECT and TRACE are not passed on."},
    [FAILURE_VERSION] = {505, VISITOR, "HTTP Version Not Supported", ERROR_TYPE(http_request_error),
                         "The request must be HTTP/1.0 or HTTP/1.1, unless the TLS handshake chose HTTP/2."},
    [FAILURE_MISDIRECTED] = {421, VISITOR, "Misdirected Request", ERROR_TYPE(http_request_denied),
                             "This connection was made for another site, or does not meet this site's TLS settings. "
                             "Try again on a new one."},
    [FAILURE_CERTIFICATE_NEEDED] = {403, VISITOR, "Client Certificate Required", ERROR_TYPE(http_request_denied),
                                    "This site is open only over HTTPS, to those who show a client certificate."},
    [FAILURE_CERTIFICATE_UNTRUSTED] =
        {403, VISITOR, "Client Certificate Not Accepted", ERROR_TYPE(http_request_denied),
         "Your client certificate does not come from an authority that this site trusts."},
    [FAILURE_CERTIFICATE_OUT_OF_DATE] = {403, VISITOR, "Client Certificate Not Accepted",
                                         ERROR_TYPE(http_request_denied),
                                         "Your client certificate has expired, or is not yet valid."},
    [FAILURE_CERTIFICATE_REVOKED] = {403, VISITOR, "Client Certificate Not Accepted", ERROR_TYPE(http_request_denied),
                                     "Your client certificate has been revoked, or was issued for another site."},
    [FAILURE_AMBIGUOUS_PATH] = {400, VISITOR, "Bad Request", ERROR_TYPE(http_request_error),
                                "Web servers would disagree on what this path names: it has a broken escape, an "
                                "escaped NUL, or a hidden dot segment."},
    [FAILURE_AMBIGUOUS_BODY] = {400, VISITOR, "Bad Request", ERROR_TYPE(http_request_error),
                                "Web servers would disagree on how to read this body: it has more than one "
                                "Content-Type header."},

    [FAILURE_UNKNOWN_HOST] = {404, EDGE, "Site Not Found", ERROR_TYPE(destination_not_found),
                              "No site is served under this name. If it is yours, check that its zone is active and "
                              "that its DNS record is proxied."},
    [FAILURE_FORBIDDEN_ORIGIN] = {403, EDGE, "Origin Not Allowed", ERROR_TYPE(destination_ip_prohibited),
                                  "The site points to a private or reserved address. If it is yours, use a public "
                                  "address, or ask the operator to allow this one."},
    [FAILURE_EDGE_BUSY] = {503, EDGE, "Service Unavailable", ERROR_TYPE(proxy_internal_error),
                           "The edge is short of resources. Try again in a moment."},
    [FAILURE_ZONE_BUSY] = {503, EDGE, "Service Unavailable", ERROR_TYPE(connection_limit_reached),
                           "This site has too many requests under way. Try again in a moment."},
    [FAILURE_LOOP] = {508, EDGE, "Loop Detected", ERROR_TYPE(proxy_loop_detected),
                      "The request keeps coming back to the edge. If the site is yours, point it at the web server "
                      "itself."},
    [FAILURE_MAINTENANCE] = {503, EDGE, "Down for Maintenance", ERROR_TYPE(destination_unavailable),
                             "The site's owner has closed it for a while. Try again later."},
    [FAILURE_BLOCKED] = {403, FIREWALL, "Request Blocked", ERROR_TYPE(http_request_denied),
                         "If you think that this is a mistake, send the site's owner the Ray ID below. It leads to the "
                         "rule that was applied."},
    [FAILURE_RATE_LIMITED] = {429, FIREWALL, "Too Many Requests", ERROR_TYPE(http_request_denied),
                              "This site limits how often it may be asked. Wait a little, and try again."},
    [FAILURE_FIREWALL_UNAVAILABLE] = {503, EDGE, "Service Unavailable", ERROR_TYPE(proxy_configuration_error),
                                      "The site's firewall cannot check requests just now, and lets none through "
                                      "unchecked. Try again in a moment."},
    [FAILURE_FIREWALL_BUSY] = {503, EDGE, "Service Unavailable", ERROR_TYPE(connection_limit_reached),
                               "The site's firewall has too many costly requests to check. Try again in a moment."},
    [FAILURE_FIREWALL_LOADING] = {503, EDGE, "Service Unavailable", ERROR_TYPE(connection_limit_reached),
                                  "The site's firewall rules are waiting to be loaded. Try again in a moment."},
    [FAILURE_RULES_UNAVAILABLE] = {503, EDGE, "Service Unavailable", ERROR_TYPE(proxy_configuration_error),
                                   "The site's traffic rules are not loaded. Try again in a moment."},
    [FAILURE_RULES_EXHAUSTED] = {503, EDGE, "Service Unavailable", ERROR_TYPE(proxy_configuration_error),
                                 "The site's traffic rules need too much work for this request. If the "
                                 "site is yours, use fewer or simpler expressions."},
    [FAILURE_RULES_HEAD_TOO_LARGE] = {500, EDGE, "Internal Server Error", ERROR_TYPE(proxy_configuration_error),
                                      "The site's rules make an address that is too long, or headers that are too "
                                      "many or too long."},

    [FAILURE_REDIRECT_LOOP] = {508, ORIGIN, "Redirect Loop", ERROR_TYPE(proxy_loop_detected),
                               "The site's web server redirects this address to itself. It insists on HTTPS, but the "
                               "SSL mode Flexible reaches it over HTTP. If the site is yours, choose the mode Full or "
                               "Full (strict), or have the server trust X-Forwarded-Proto."},
    [FAILURE_ORIGIN_MALFORMED] = {520, ORIGIN, "Invalid Response From Origin", ERROR_TYPE(http_protocol_error),
                                  "The site's web server sent something that is not valid HTTP."},
    [FAILURE_ORIGIN_HEAD_TOO_LARGE] = {520, ORIGIN, "Invalid Response From Origin",
                                       ERROR_TYPE(http_response_header_section_size),
                                       "The site's web server sent more than 32 KB of headers, or more than 256."},
    [FAILURE_ORIGIN_HUNG_UP] = {520, ORIGIN, "No Response From Origin", ERROR_TYPE(connection_terminated),
                                "The site's web server closed the connection before it had answered."},
    [FAILURE_ORIGIN_REFUSED] = {521, ORIGIN, "Origin Is Down", ERROR_TYPE(connection_refused),
                                "The site's web server refused the connection. If it is yours, check that it is "
                                "running, and on which port."},
    [FAILURE_ORIGIN_CONNECT_TIMEOUT] = {522, ORIGIN, "Connection Timed Out", ERROR_TYPE(connection_timeout),
                                        "The site's web server did not accept the connection in time. If it is yours, "
                                        "check its load and its firewall."},
    [FAILURE_ORIGIN_UNREACHABLE] = {523, ORIGIN, "Origin Is Unreachable", ERROR_TYPE(destination_ip_unroutable),
                                    "There is no route to the site's web server. If it is yours, check the address in "
                                    "its DNS record."},
    [FAILURE_ORIGIN_TOO_SLOW] = {524, ORIGIN, "Origin Timed Out", ERROR_TYPE(http_response_timeout),
                                 "The site's web server accepted the connection, but did not answer in time."},
    [FAILURE_ORIGIN_UNRESOLVED] = {530, ORIGIN, "Origin Name Not Resolved", ERROR_TYPE(dns_error),
                                   "No address was found for the site's web server. If it is yours, check the target "
                                   "of its CNAME record."},
    [FAILURE_NO_ORIGIN] = {530, ORIGIN, "No Origin Available", ERROR_TYPE(destination_unavailable),
                           "None of the site's pools is healthy, and its fallback pool has no enabled web server. If "
                           "it is yours, check its load balancer."},

    [FAILURE_ORIGIN_NOT_TLS] = {525, ORIGIN, "SSL Handshake Failed", ERROR_TYPE(tls_protocol_error),
                                "The site's web server answered with something other than TLS. If it is "
                                "yours, check the origin's TLS port, or set the SSL mode to Flexible."},
    [FAILURE_ORIGIN_OLD_TLS] = {525, ORIGIN, "SSL Handshake Failed", ERROR_TYPE(tls_protocol_error),
                                "The site's web server offers only an outdated kind of TLS. If it is yours, "
                                "turn on TLS 1.2 or 1.3."},
    [FAILURE_ORIGIN_UNKNOWN_NAME] = {525, ORIGIN, "SSL Handshake Failed", ERROR_TYPE(tls_alert_received),
                                     "The site's web server does not know this host name. If it is yours, give it "
                                     "a certificate for the name."},
    [FAILURE_ORIGIN_WANTS_CERTIFICATE] = {525, ORIGIN, "SSL Handshake Failed", ERROR_TYPE(tls_alert_received),
                                          "The site's web server demands a client certificate. If it is yours, turn on "
                                          "Authenticated Origin Pulls."},
    [FAILURE_ORIGIN_REJECTS_CERTIFICATE] =
        {525, ORIGIN, "SSL Handshake Failed", ERROR_TYPE(tls_alert_received),
         "The site's web server refused the edge's client certificate. If it is yours, "
         "make it trust the certificate of Authenticated Origin Pulls."},
    [FAILURE_ORIGIN_HANDSHAKE_TIMEOUT] = {525, ORIGIN, "SSL Handshake Failed", ERROR_TYPE(tls_protocol_error),
                                          "The site's web server accepted the connection, but did not finish the TLS "
                                          "handshake in time. If it is yours, check that it speaks TLS on this port."},
    [FAILURE_ORIGIN_HANDSHAKE] = {525, ORIGIN, "SSL Handshake Failed", ERROR_TYPE(tls_protocol_error),
                                  "The site's web server broke off the TLS handshake. If it is yours, check "
                                  "that it has a certificate for this name and modern cipher suites."},
    [FAILURE_ORIGIN_SELF_SIGNED] = {526, ORIGIN, "Invalid SSL Certificate", ERROR_TYPE(tls_certificate_error),
                                    "The certificate of the site's web server is self-signed. If it is yours, "
                                    "install one from the Origin CA or a public authority."},
    [FAILURE_ORIGIN_UNKNOWN_ISSUER] = {526, ORIGIN, "Invalid SSL Certificate", ERROR_TYPE(tls_certificate_error),
                                       "The certificate of the site's web server does not lead to a trusted "
                                       "authority. If it is yours, have it send its intermediate certificates too, "
                                       "or install one from the Origin CA."},
    [FAILURE_ORIGIN_EXPIRED] = {526, ORIGIN, "Invalid SSL Certificate", ERROR_TYPE(tls_certificate_error),
                                "The certificate of the site's web server, or one of its issuers, has "
                                "expired. If it is yours, renew it."},
    [FAILURE_ORIGIN_NOT_YET_VALID] = {526, ORIGIN, "Invalid SSL Certificate", ERROR_TYPE(tls_certificate_error),
                                      "The certificate of the site's web server, or one of its issuers, is not "
                                      "valid yet."},
    [FAILURE_ORIGIN_MISNAMED] = {526, ORIGIN, "Invalid SSL Certificate", ERROR_TYPE(tls_certificate_error),
                                 "The certificate of the site's web server is for other host names. If it is "
                                 "yours, install one that lists this name."},
    [FAILURE_ORIGIN_REVOKED] = {526, ORIGIN, "Invalid SSL Certificate", ERROR_TYPE(tls_certificate_error),
                                "The Origin CA certificate of the site's web server is revoked, or was issued "
                                "for another zone. If it is yours, create a new one."},
    [FAILURE_ORIGIN_WEAK_CERTIFICATE] = {526, ORIGIN, "Invalid SSL Certificate", ERROR_TYPE(tls_certificate_error),
                                         "The certificate of the site's web server rests on a key or signature that is "
                                         "too weak. If it is yours, install a new one."},
    [FAILURE_ORIGIN_INVALID_CERTIFICATE] =
        {526, ORIGIN, "Invalid SSL Certificate", ERROR_TYPE(tls_certificate_error),
         "The certificate of the site's web server is damaged, or not meant for a web "
         "server. If it is yours, install a new one."},
};

static const struct {
    const char *name;
    const char *verdict;
} parties[] = {
    [VISITOR] = {"Your request", "The edge could not accept the request."},
    [EDGE] = {"Edge", "The edge stopped the request before it reached the origin."},
    [ORIGIN] = {"Origin", "The edge is working, but the origin failed."},
    [FIREWALL] = {"Firewall", "This site's firewall stopped the request."},
};

static void write_element(struct writer *page, const char *start, const char *text, const char *end)
{
    write_text(page, start);
    write_text(page, text);
    write_text(page, end);
}

bool http_failure_is_own(enum http_failure failure)
{
    return explanations[failure].blame == EDGE && explanations[failure].status >= 500 && failure != FAILURE_LOOP &&
           failure != FAILURE_MAINTENANCE;
}

bool http_failure_is_origins(enum http_failure failure)
{
    return explanations[failure].blame == ORIGIN;
}

void http_write_explanation(struct writer *page, enum http_failure failure)
{
    write_element(page, "<div class=\"selvedge-error\"><h1>", explanations[failure].title, "</h1>");
    write_element(page, "<p>", explanations[failure].detail, "</p></div>");
}

static void write_blame(struct writer *page, const struct explanation *explanation)
{
    write_element(page, "<p>", parties[explanation->blame].verdict, "</p>\n<ol>\n");
    bool is_verdict = explanation->blame == FIREWALL;
    enum party last = is_verdict ? EDGE : explanation->blame;
    for (enum party party = VISITOR; party <= ORIGIN; party++) {
        if (party < last)
            write_element(page, "<li class=\"good\"><b>", parties[party].name, "</b> Working</li>\n");
        else if (party == last)
            write_element(page, "<li class=\"bad\"><b>", parties[explanation->blame].name,
                          is_verdict ? "</b> Blocked</li>\n" : "</b> Error</li>\n");
        else
            write_element(page, "<li><b>", parties[party].name, "</b> Not tried</li>\n");
    }
    write_text(page, "</ol>\n");
}

static void write_page(struct writer *page, const struct explanation *explanation, const struct http_request *request)
{
    page_write_start(page);
    write_element(page, "<title>", explanation->title, "</title>\n<h1><span>");
    write_decimal(page, explanation->status);
    write_element(page, "</span> ", explanation->title, "</h1>\n");
    if (explanation != &explanations[FAILURE_MAINTENANCE])
        write_blame(page, explanation);
    write_element(page, "<p>", explanation->detail, "</p>\n");
    page_write_end(page, request);
}

bool http_explain_failure(enum http_failure failure, const struct http_request *request, struct arena *arena,
                          struct http_response *response, struct bytes *page)
{
    const struct explanation *explanation = &explanations[failure];
    size_t capacity = 3 + HTTP_SPARE_FIELDS;
    struct http_field *items = arena_allocate(arena, capacity * sizeof *items);
    struct writer writer = writer_on(arena_allocate(arena, PAGE_SIZE_LIMIT), PAGE_SIZE_LIMIT);
    if (!items || !writer.data)
        return false;
    write_page(&writer, explanation, request);

    *response = (struct http_response){
        .status = explanation->status,
        .reason = bytes_of_text(explanation->title),
        .fields = {.items = items, .capacity = capacity},
        .body = {.follows = !http_request_is_head(request), .has_length = true, .length = writer.length},
    };
    http_fields_add(&response->fields, FIELD_CONTENT_TYPE, BYTES("Content-Type"), BYTES("text/html; charset=utf-8"));
    http_fields_add(&response->fields, FIELD_OTHER, BYTES("Cache-Control"), BYTES("no-store"));
    http_fields_add(&response->fields, FIELD_OTHER, BYTES("Proxy-Status"), bytes_of_text(explanation->proxy_status));
    *page = response->body.follows ? writer_bytes(&writer) : BYTES("");
    return true;
}
