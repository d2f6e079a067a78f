#include "http/https.h"

#include "http/pages.h"
#include "store/lookup.h"
#include "store/tls.h"
#include "tls/client_certificate.h"

#define CHALLENGE_FOLDER BYTES("/.well-known/acme-challenge/")

enum {
    HTTP_PORT = 80,
    HTTPS_PORT = 443,
};

static bool is_connections_zone(const struct exchange *exchange, const uint8_t *zone_id)
{
    return memcmp(exchange->connection->tls.zone_id, zone_id, STORE_ID_SIZE) == 0;
}

enum http_failure https_explain_unknown_host(const struct exchange *exchange)
{
    if (!exchange->connection->is_secure)
        return FAILURE_UNKNOWN_HOST;
    uint8_t room[DOMAIN_MAX_NAME];
    struct bytes name = domain_from_text(exchange->request.host, room);
    struct domain_path path;
    struct store_zone zone;
    bool is_inside = name.length && store_find_served_zone(exchange->view, domain_to_path(name, &path), &zone) &&
                     is_connections_zone(exchange, zone.id);
    return is_inside ? FAILURE_UNKNOWN_HOST : FAILURE_MISDIRECTED;
}

enum http_failure https_answer_challenge(struct exchange *exchange)
{
    const struct http_request *request = &exchange->request;
    struct bytes answer;
    if (!bytes_start_with(request->target, CHALLENGE_FOLDER) || !http_request_is_get_or_head(request) ||
        !store_find_http_challenge(exchange->view, exchange->route.tenant->zone_id,
                                   bytes_after(request->target, CHALLENGE_FOLDER.length), &answer))
        return FAILURE_NONE;
    return page_show_text(exchange, answer);
}

static bool fits_client_rule(const struct exchange *exchange)
{
    const struct tls_terms *terms = &exchange->connection->tls;
    const Selvedge__ClientCertificateHost *rule = tls_policy_client_rule(exchange->policy, exchange->request.host);
    if (!rule)
        return true;
    /* A browser that showed none to another host may well have one for this, and must get the chance to show it. */
    return terms->was_asked_for_certificate && (terms->client_certificate || !rule->is_required ||
                                                terms->host_hash == tls_host_hash(exchange->request.host));
}

enum http_failure https_refuse_misdirected(struct exchange *exchange)
{
    if (!exchange->connection->is_secure)
        return FAILURE_NONE;
    const struct tls_terms *terms = &exchange->connection->tls;
    if (is_connections_zone(exchange, exchange->route.tenant->zone_id) && tls_policy_admits(exchange->policy, terms) &&
        fits_client_rule(exchange)) {
        exchange->retires_connection = tls_policy_has_withdrawn(exchange->policy, terms);
        return FAILURE_NONE;
    }
    /* If the connection was made for this very host, a browser would only try it again. */
    exchange->retires_connection = terms->host_hash == tls_host_hash(exchange->request.host);
    return FAILURE_MISDIRECTED;
}

bool https_find_ports(const struct store_view *view, uint32_t *http_port, uint32_t *https_port)
{
    struct store_message entry = {.packed = BYTES("")};
    store_find_platform_tls(view, &entry);
    Selvedge__PlatformTls *platform = selvedge__platform_tls__unpack(NULL, entry.packed.length, entry.packed.data);
    if (!platform)
        return false;
    *http_port = platform->http_port;
    *https_port = platform->https_port;
    selvedge__platform_tls__free_unpacked(platform, NULL);
    return true;
}

static enum http_failure redirect(struct exchange *exchange, unsigned status, bool to_https)
{
    uint32_t http_port, https_port;
    if (!https_find_ports(exchange->view, &http_port, &https_port))
        return FAILURE_EDGE_BUSY;
    uint32_t port = to_https ? https_port : http_port;
    bool is_usual = port == (to_https ? HTTPS_PORT : HTTP_PORT);
    return page_redirect(exchange, status, to_https ? BYTES("https") : BYTES("http"), is_usual ? 0 : port);
}

enum http_failure https_redirect_to_scheme(struct exchange *exchange)
{
    const Selvedge__ZoneTls *settings = exchange->policy->settings;
    bool is_secure = exchange->connection->is_secure;
    /* Temporary, since a browser that remembered it would go in circles once HTTPS is enforced. */
    if (settings->mode == SELVEDGE__ZONE_TLS__MODE__OFF)
        return is_secure ? redirect(exchange, 307, false) : FAILURE_NONE;
    if (is_secure || !settings->always_use_https)
        return FAILURE_NONE;
    /* After 301, clients turn a POST into a GET. */
    return redirect(exchange, http_request_is_get_or_head(&exchange->request) ? 301 : 308, true);
}

static void tell_origin(struct exchange *exchange, struct bytes name, struct bytes value)
{
    http_fields_add(&exchange->request.fields, FIELD_FORWARDING, name, value);
}

static struct bytes truth(bool is_true)
{
    return is_true ? BYTES("true") : BYTES("false");
}

/* Only for a valid one, so that an origin that reads the subject alone cannot be fooled. */
static enum http_failure describe_client(struct exchange *exchange, struct client_certificate *certificate)
{
    const struct client_identity *identity = client_certificate_identity(certificate);
    if (!identity)
        return FAILURE_EDGE_BUSY;
    tell_origin(exchange, BYTES("Cf-Cert-Subject-DN"), identity->subject);
    tell_origin(exchange, BYTES("Cf-Cert-Issuer-DN"), identity->issuer);
    tell_origin(exchange, BYTES("Cf-Cert-Serial"), identity->serial);
    tell_origin(exchange, BYTES("Cf-Cert-Fingerprint-SHA256"), identity->fingerprint);
    tell_origin(exchange, BYTES("Cf-Client-Cert-Der-Base64"), identity->der_in_base64);
    return FAILURE_NONE;
}

enum http_failure https_check_client_certificate(struct exchange *exchange)
{
    static const enum http_failure refusals[] = {
        [CLIENT_ABSENT] = FAILURE_CERTIFICATE_NEEDED,
        [CLIENT_UNTRUSTED] = FAILURE_CERTIFICATE_UNTRUSTED,
        [CLIENT_OUT_OF_DATE] = FAILURE_CERTIFICATE_OUT_OF_DATE,
        [CLIENT_REVOKED] = FAILURE_CERTIFICATE_REVOKED,
        [CLIENT_VALID] = FAILURE_NONE,
    };
    const Selvedge__ClientCertificateHost *rule = tls_policy_client_rule(exchange->policy, exchange->request.host);
    if (!rule)
        return FAILURE_NONE;
    struct client_certificate *certificate = exchange->connection->tls.client_certificate;
    exchange->client_verdict = client_certificate_judge(certificate, exchange->policy, exchange->view);
    return rule->is_required ? refusals[exchange->client_verdict] : FAILURE_NONE;
}

enum http_failure https_describe_client_certificate(struct exchange *exchange)
{
    if (!tls_policy_client_rule(exchange->policy, exchange->request.host))
        return FAILURE_NONE;
    struct client_certificate *certificate = exchange->connection->tls.client_certificate;
    enum client_verdict verdict = exchange->client_verdict;
    tell_origin(exchange, BYTES("Cf-Cert-Presented"), truth(verdict != CLIENT_ABSENT));
    tell_origin(exchange, BYTES("Cf-Cert-Verified"), truth(verdict == CLIENT_VALID));
    tell_origin(exchange, BYTES("Cf-Cert-Revoked"), truth(verdict == CLIENT_REVOKED));
    return verdict == CLIENT_VALID ? describe_client(exchange, certificate) : FAILURE_NONE;
}

void https_add_security_fields(struct exchange *exchange)
{
    /* The answer on another zone's connection says nothing of this one. */
    if (!exchange->policy ||
        (exchange->connection->is_secure && !is_connections_zone(exchange, exchange->route.tenant->zone_id)))
        return;
    const Selvedge__ZoneTls *settings = exchange->policy->settings;
    struct http_fields *fields = &exchange->response.fields;
    if (settings->hsts[0] && exchange->connection->is_secure && settings->mode != SELVEDGE__ZONE_TLS__MODE__OFF)
        http_fields_replace(fields, BYTES("Strict-Transport-Security"), bytes_of_text(settings->hsts));
    if (settings->nosniff)
        http_fields_replace(fields, BYTES("X-Content-Type-Options"), BYTES("nosniff"));
}
