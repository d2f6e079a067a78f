#include "http/origin/session.h"

#include "base/log.h"
#include "store/tls.h"
#include "tls/certificate.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <stdlib.h>

/* In OpenSSL's terms: 80 bits and 112. Full mode trusts any key, so it need not refuse a short one. */
enum {
    FULL_SECURITY_LEVEL = 1,
    STRICT_SECURITY_LEVEL = 2,
};

struct origin_session {
    struct origin_tls *shared;
    uint8_t zone_id[STORE_ID_SIZE];
    struct origin_terms terms;
    struct origin_grounds grounds;
    enum http_failure objection; /* Our own reason to end the handshake. */
    bool was_asked_for_certificate;
};

bool origin_terms_choose(const struct store_view *view, const struct tls_policy *policy, struct bytes host,
                         struct arena *arena, const struct origin_terms **terms)
{
    *terms = NULL;
    Selvedge__ZoneTls__Mode mode = policy->settings->mode;
    if (mode != SELVEDGE__ZONE_TLS__MODE__FULL && mode != SELVEDGE__ZONE_TLS__MODE__STRICT)
        return true;
    struct origin_terms *chosen = arena_allocate(arena, sizeof *chosen);
    if (!chosen || host.length >= sizeof chosen->host)
        return false;
    *chosen = (struct origin_terms){.is_strict = mode == SELVEDGE__ZONE_TLS__MODE__STRICT};
    memcpy(chosen->host, host.data, host.length);

    const uint8_t *id = tls_policy_pull_certificate(policy, host);
    struct store_message entry;
    if (id && store_find_certificate(view, policy->cached.name.zone_id, id, &entry)) {
        chosen->has_certificate = true;
        chosen->certificate_entry = entry.hash;
        memcpy(chosen->certificate_id, id, STORE_ID_SIZE);
    }
    *terms = chosen;
    return true;
}

static int on_chain(X509_STORE_CTX *chain, void *unused)
{
    (void)unused;
    const SSL *tls = X509_STORE_CTX_get_ex_data(chain, SSL_get_ex_data_X509_STORE_CTX_idx());
    struct origin_session *session = SSL_get_app_data(tls);
    if (session->terms.is_strict)
        session->objection = origin_trust_judge(&session->shared->trust, session->zone_id, chain, &session->grounds);
    return !session->objection;
}

static bool show_certificate(const struct origin_session *session, SSL *tls)
{
    struct tls_server *server = session->shared->server;
    const struct store_view *view = store_view_begin(server->store);
    if (!view)
        return false;
    struct tls_certificate *certificate =
        tls_certificate_find(&server->certificates, view, session->zone_id, session->terms.certificate_id);
    store_view_end(server->store);
    bool is_shown = certificate && tls_certificate_show(certificate, tls);
    tls_certificate_release(certificate);
    return is_shown;
}

static int on_certificate_request(SSL *tls, void *unused)
{
    (void)unused;
    struct origin_session *session = SSL_get_app_data(tls);
    session->was_asked_for_certificate = true;
    if (session->terms.has_certificate && !show_certificate(session, tls))
        session->objection = FAILURE_EDGE_BUSY;
    return !session->objection;
}

bool origin_tls_start(struct origin_tls *shared, struct tls_server *server, struct public_roots *roots)
{
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    /* No finite-field Diffie-Hellman: an origin could pick a group so large that it holds up the server. */
    if (!context || !SSL_CTX_set_cipher_list(context, "DEFAULT:!kDHE:!aDSS:!PSK:!SRP") ||
        !SSL_CTX_set1_groups_list(context, "X25519:P-256:P-384:P-521")) {
        log_error("cannot set up TLS to origins");
        SSL_CTX_free(context);
        return false;
    }
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_cert_verify_callback(context, on_chain, NULL);
    SSL_CTX_set_cert_cb(context, on_certificate_request, NULL);
    SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN);
    /* A resumed session would skip the verdict on the certificate. */
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    /* Many servers close without close_notify, even where the end of the connection is the end of the body. */
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
    *shared =
        (struct origin_tls){.server = server, .context = context, .trust = {.store = server->store, .roots = roots}};
    return true;
}

/* Only a monitor may have an address for a name, which SNI cannot carry. */
static bool name_peer(SSL *tls, const char *host)
{
    struct ip_address address;
    if (ip_address_parse(host, &address))
        return X509_VERIFY_PARAM_set1_ip(SSL_get0_param(tls), address.bytes, address.length);
    return SSL_set_tlsext_host_name(tls, host) && X509_VERIFY_PARAM_set1_host(SSL_get0_param(tls), host, 0);
}

static SSL *create_tls(struct origin_session *session)
{
    SSL *tls = SSL_new(session->shared->context);
    if (!tls || !SSL_set_app_data(tls, session) || !name_peer(tls, session->terms.host)) {
        SSL_free(tls);
        ERR_clear_error();
        return NULL;
    }
    SSL_set_hostflags(tls, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS | X509_CHECK_FLAG_NEVER_CHECK_SUBJECT);
    SSL_set_security_level(tls, session->terms.is_strict ? STRICT_SECURITY_LEVEL : FULL_SECURITY_LEVEL);
    /* Many appliances lack RFC 5746, which guards against one who intercepts. Full mode does not claim to. */
    if (!session->terms.is_strict)
        SSL_set_options(tls, SSL_OP_LEGACY_SERVER_CONNECT);
    SSL_set_connect_state(tls);
    return tls;
}

struct origin_session *origin_session_start(struct origin_tls *shared, const uint8_t *zone_id,
                                            const struct origin_terms *terms, struct stream *stream)
{
    struct origin_session *session = malloc(sizeof *session);
    if (!session)
        return NULL;
    *session = (struct origin_session){.shared = shared, .terms = *terms};
    memcpy(session->zone_id, zone_id, STORE_ID_SIZE);
    if (stream_start_tls(stream, create_tls(session)))
        return session;
    free(session);
    return NULL;
}

const struct origin_terms *origin_session_terms(const struct origin_session *session)
{
    return &session->terms;
}

bool origin_session_is_fit(struct origin_session *session, uint64_t generation)
{
    return !session->terms.is_strict ||
           origin_trust_holds(&session->shared->trust, session->zone_id, generation, &session->grounds);
}

static int reason_of(const struct stream *stream)
{
    return ERR_GET_LIB(stream->tls_error) == ERR_LIB_SSL ? ERR_GET_REASON(stream->tls_error) : 0;
}

enum http_failure origin_session_rejection(const struct origin_session *session, const struct stream *stream)
{
    int alert = reason_of(stream) - SSL_AD_REASON_OFFSET;
    if (!session->was_asked_for_certificate || alert < 0 || alert > UINT8_MAX)
        return FAILURE_NONE;
    return session->terms.has_certificate ? FAILURE_ORIGIN_REJECTS_CERTIFICATE : FAILURE_ORIGIN_WANTS_CERTIFICATE;
}

enum http_failure origin_session_failure(const struct origin_session *session, const struct stream *stream)
{
    enum http_failure failure = session->objection ? session->objection : origin_session_rejection(session, stream);
    if (failure)
        return failure;
    switch (reason_of(stream)) {
    case ERR_R_EVP_LIB: /* After a request for our certificate, it is the keyholder that did not sign. */
        return session->was_asked_for_certificate ? FAILURE_EDGE_BUSY : FAILURE_ORIGIN_HANDSHAKE;
    case SSL_R_WRONG_VERSION_NUMBER:
    case SSL_R_PACKET_LENGTH_TOO_LONG:
        return FAILURE_ORIGIN_NOT_TLS;
    case SSL_R_UNSUPPORTED_PROTOCOL:
    case SSL_R_TLSV1_ALERT_PROTOCOL_VERSION:
    case SSL_R_UNSAFE_LEGACY_RENEGOTIATION_DISABLED:
        return FAILURE_ORIGIN_OLD_TLS;
    case SSL_R_TLSV1_UNRECOGNIZED_NAME:
        return FAILURE_ORIGIN_UNKNOWN_NAME;
    default:
        return FAILURE_ORIGIN_HANDSHAKE;
    }
}
