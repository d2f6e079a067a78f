#include "control/tls.h"

#include "base/log.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <string.h>

const char *control_tls_failure(void)
{
    unsigned long error = ERR_peek_error();
    const char *reason = ERR_SYSTEM_ERROR(error) ? strerror(ERR_GET_REASON(error)) : ERR_reason_error_string(error);
    ERR_clear_error();
    return reason ? reason : "the connection was lost";
}

/* OpenSSL lets a certificate that names no purpose serve any. A worker's must name client authentication. */
static int verify_purpose(int is_valid, X509_STORE_CTX *chain)
{
    if (!is_valid || X509_STORE_CTX_get_error_depth(chain) > 0)
        return is_valid;
    if (X509_get_extension_flags(X509_STORE_CTX_get_current_cert(chain)) & EXFLAG_XKUSAGE)
        return 1;
    X509_STORE_CTX_set_error(chain, X509_V_ERR_INVALID_PURPOSE);
    return 0;
}

static SSL_CTX *fail(SSL_CTX *context, const char *what, const char *path)
{
    log_error("cannot use the %s in %s: %s", what, path, control_tls_failure());
    SSL_CTX_free(context);
    return NULL;
}

SSL_CTX *control_tls_create(const struct tls_files *files)
{
    SSL_CTX *context = control_tls_create_bare();
    if (!context || !SSL_CTX_load_verify_file(context, files->authority))
        return fail(context, "authority", files->authority);
    if (!SSL_CTX_use_certificate_chain_file(context, files->certificate))
        return fail(context, "certificate", files->certificate);
    if (!SSL_CTX_use_PrivateKey_file(context, files->key, SSL_FILETYPE_PEM) || !SSL_CTX_check_private_key(context))
        return fail(context, "key", files->key);
    return context;
}

SSL_CTX *control_tls_create_bare(void)
{
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (!context)
        return NULL;
    SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, verify_purpose);
    /* Without resumption, every connection shows a certificate that is valid now. */
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    /* Messages carry their length, so a missing close_notify hides nothing. */
    SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE);
    return context;
}

bool control_tls_trusts_peer(const SSL_CTX *context, const SSL *connection)
{
    X509_STORE_CTX *chain = X509_STORE_CTX_new();
    bool is_trusted =
        chain && X509_STORE_CTX_init(chain, SSL_CTX_get_cert_store(context), SSL_get0_peer_certificate(connection),
                                     SSL_get_peer_cert_chain(connection));
    /* The dates were checked at the handshake, and a connection may outlast them. */
    if (is_trusted)
        X509_STORE_CTX_set_flags(chain, X509_V_FLAG_NO_CHECK_TIME);
    is_trusted = is_trusted && X509_verify_cert(chain) == 1;
    X509_STORE_CTX_free(chain);
    ERR_clear_error();
    return is_trusted;
}
