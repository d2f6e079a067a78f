#include "tls/negotiation.h"

#include "store/lookup.h"
#include "store/switches.h"
#include "tls/choice.h"
#include "tls/client_certificate.h"
#include "tls/hello.h"
#include "tls/tickets.h"

#include <openssl/ssl.h>

#define HTTP_2 "\2h2"
#define HTTP_1 "\10http/1.1\10http/1.0"

static struct bytes extension_of(SSL *tls, unsigned type)
{
    struct bytes body;
    return SSL_client_hello_get0_ext(tls, type, &body.data, &body.length) ? body : (struct bytes){0};
}

static struct hello hello_of(SSL *tls)
{
    struct hello hello = {
        .server_name = extension_of(tls, TLSEXT_TYPE_server_name),
        .versions = extension_of(tls, TLSEXT_TYPE_supported_versions),
        .signature_schemes = extension_of(tls, TLSEXT_TYPE_signature_algorithms),
        .groups = extension_of(tls, TLSEXT_TYPE_supported_groups),
    };
    hello.suites.length = SSL_client_hello_get0_ciphers(tls, &hello.suites.data);
    return hello;
}

/* This and the next give the alert that refuses the hello, or 0. */
static int find_certificate(struct negotiation *negotiation, const struct store_view *view, const struct hello *hello,
                            struct bytes path)
{
    const struct tls_policy *policy = negotiation->policy;
    bool is_tls_1_3 =
        hello_offers_tls_1_3(hello) && policy->settings->versions != SELVEDGE__ZONE_TLS__VERSIONS__ONLY_TLS_1_2;
    unsigned key_types =
        is_tls_1_3 ? hello_key_types_in_tls_1_3(hello) : hello_key_types_in_tls_1_2(hello, policy->suites);
    enum choice choice = choose_certificate(&negotiation->server->certificates, view, negotiation->terms.zone_id, path,
                                            key_types, &negotiation->certificate);
    /* If none is usable, OpenSSL finds the truer alert: the client's version may be what is wrong. */
    return choice == CHOICE_NO_CANDIDATE ? SSL_AD_UNRECOGNIZED_NAME : 0;
}

static int find_zone(struct negotiation *negotiation, const struct store_view *view, const struct hello *hello,
                     struct bytes host)
{
    uint8_t name[DOMAIN_MAX_NAME];
    struct domain_path room;
    struct bytes path = domain_to_path(domain_from_text(host, name), &room);
    struct store_zone zone;
    if (!store_find_served_zone(view, path, &zone))
        return SSL_AD_UNRECOGNIZED_NAME;
    memcpy(negotiation->terms.zone_id, zone.id, STORE_ID_SIZE);
    negotiation->policy = tls_policy_find(&negotiation->server->policies, view, zone.id);
    return negotiation->policy ? find_certificate(negotiation, view, hello, path) : SSL_AD_INTERNAL_ERROR;
}

static bool limit_versions_and_suites(SSL *tls, const Selvedge__ZoneTls *settings)
{
    if (settings->versions == SELVEDGE__ZONE_TLS__VERSIONS__ONLY_TLS_1_3)
        return SSL_set_min_proto_version(tls, TLS1_3_VERSION);
    if (settings->versions == SELVEDGE__ZONE_TLS__VERSIONS__ONLY_TLS_1_2 &&
        !SSL_set_max_proto_version(tls, TLS1_2_VERSION))
        return false;
    if (!settings->n_cipher_suites)
        return true;
    char list[SUITE_LIST_SIZE];
    suites_list(settings->cipher_suites, settings->n_cipher_suites, list);
    SSL_clear_options(tls, SSL_OP_PRIORITIZE_CHACHA);
    return SSL_set_cipher_list(tls, list);
}

/* Naming the authorities lets a browser offer only the certificates that fit. */
static bool ask_for_certificate(struct negotiation *negotiation, SSL *tls)
{
    const STACK_OF(X509) *authorities = tls_policy_client_authorities(negotiation->policy);
    for (int i = 0; i < sk_X509_num(authorities); i++)
        if (!SSL_add_client_CA(tls, sk_X509_value(authorities, i)))
            return false;
    SSL_set_verify(tls, SSL_VERIFY_PEER, NULL);
    negotiation->terms.was_asked_for_certificate = true;
    return authorities != NULL;
}

static bool apply_policy(struct negotiation *negotiation, SSL *tls, struct bytes host)
{
    const struct tls_policy *policy = negotiation->policy;
    return limit_versions_and_suites(tls, policy->settings) && tickets_confine(tls, policy, host) &&
           (!tls_policy_client_rule(policy, host) || ask_for_certificate(negotiation, tls));
}

static int answer(struct negotiation *negotiation, SSL *tls)
{
    struct hello hello = hello_of(tls);
    uint8_t room[DOMAIN_TEXT_SIZE];
    struct bytes host = negotiation->service_host.length ? negotiation->service_host : hello_host(&hello, room);
    if (!host.length)
        return SSL_AD_UNRECOGNIZED_NAME;
    negotiation->terms.host_hash = tls_host_hash(host);

    const struct store_view *view = store_view_begin(negotiation->server->store);
    if (!view)
        return SSL_AD_INTERNAL_ERROR;
    negotiation->is_http2_off = switched_off(view) & MODULE(HTTP2);
    int alert = find_zone(negotiation, view, &hello, host);
    store_view_end(negotiation->server->store);
    return alert || apply_policy(negotiation, tls, host) ? alert : SSL_AD_INTERNAL_ERROR;
}

bool negotiation_answer_hello(struct negotiation *negotiation, SSL *tls)
{
    if (SSL_want(tls) != SSL_CLIENT_HELLO_CB)
        return false;
    negotiation->alert = answer(negotiation, tls);
    negotiation->has_read_hello = true;
    return true;
}

/* A second hello, after a HelloRetryRequest, is held to what the first settled, whatever name it gives. */
static int on_hello(SSL *tls, int *alert, void *unused)
{
    (void)unused;
    const struct negotiation *negotiation = SSL_get_app_data(tls);
    if (negotiation && !negotiation->has_read_hello)
        return SSL_CLIENT_HELLO_RETRY;
    *alert = negotiation ? negotiation->alert : SSL_AD_UNEXPECTED_MESSAGE;
    return *alert ? SSL_CLIENT_HELLO_ERROR : SSL_CLIENT_HELLO_SUCCESS;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is OpenSSL's. */
static int acknowledge_name(SSL *tls, int *alert, void *unused)
{
    (void)tls, (void)alert, (void)unused;
    return SSL_TLSEXT_ERR_OK;
}

/* Not called for a session that resumes. */
static int on_certificate_needed(SSL *tls, void *unused)
{
    (void)unused;
    const struct negotiation *negotiation = SSL_get_app_data(tls);
    return !negotiation->certificate || tls_certificate_show(negotiation->certificate, tls);
}

static int on_protocols(SSL *tls, const uint8_t **chosen, uint8_t *chosen_length, const uint8_t *offered,
                        unsigned offered_length, void *unused)
{
    (void)unused;
    const struct negotiation *negotiation = SSL_get_app_data(tls);
    if (negotiation->service_host.length)
        return SSL_TLSEXT_ERR_NOACK;
    bool refuses_http2 = negotiation->is_http2_off || negotiation->policy->settings->refuses_http2;
    struct bytes ours = refuses_http2 ? BYTES(HTTP_1) : BYTES(HTTP_2 HTTP_1);
    int outcome = SSL_select_next_proto((uint8_t **)chosen, chosen_length, ours.data, (unsigned)ours.length, offered,
                                        offered_length);
    return outcome == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_ALERT_FATAL;
}

/* OpenSSL still checks that the visitor has the key. The rest is judged at each request, where a page can say why. */
static int let_any_chain_in(X509_STORE_CTX *chain, void *unused)
{
    (void)chain, (void)unused;
    return true;
}

void negotiation_install(SSL_CTX *context)
{
    SSL_CTX_set_client_hello_cb(context, on_hello, NULL);
    SSL_CTX_set_tlsext_servername_callback(context, acknowledge_name);
    SSL_CTX_set_cert_cb(context, on_certificate_needed, NULL);
    SSL_CTX_set_alpn_select_cb(context, on_protocols, NULL);
    SSL_CTX_set_cert_verify_callback(context, let_any_chain_in, NULL);
}

SSL *negotiation_start(struct negotiation *negotiation, struct tls_server *server)
{
    negotiation->server = server;
    SSL *tls = SSL_new(server->context);
    if (!tls || !SSL_set_app_data(tls, negotiation)) {
        SSL_free(tls);
        return NULL;
    }
    SSL_set_accept_state(tls);
    return tls;
}

bool negotiation_conclude(struct negotiation *negotiation, SSL *tls, struct tls_terms *terms)
{
    const uint8_t *protocol;
    unsigned length;
    SSL_get0_alpn_selected(tls, &protocol, &length);
    *terms = negotiation->terms;
    terms->is_http2 = bytes_equal(bytes_of(protocol, length), BYTES("h2"));
    terms->version = (uint16_t)SSL_version(tls);
    terms->cipher_suite = SSL_CIPHER_get_protocol_id(SSL_get_current_cipher(tls));

    /* An open connection must keep nothing in memory that the cache has let go. */
    SSL_certs_clear(tls);
    SSL_set_client_CA_list(tls, NULL);
    SSL_set_app_data(tls, NULL);
    X509 *shown = SSL_get0_peer_certificate(tls);
    return !shown || (terms->client_certificate = client_certificate_create(shown));
}

void negotiation_clear(struct negotiation *negotiation)
{
    tls_policy_release(negotiation->policy);
    tls_certificate_release(negotiation->certificate);
    *negotiation = (struct negotiation){0};
}
