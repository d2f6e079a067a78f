#include "tls/server.h"

#include "base/log.h"
#include "tls/negotiation.h"
#include "tls/tickets.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#define TLS_1_3_SUITES "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256"
#define GROUPS "X25519:P-256:P-384"
/* Those that tls/hello.c counts on, and no others. */
#define SIGNATURE_SCHEMES                                                                                 \
    "ECDSA+SHA256:ECDSA+SHA384:ECDSA+SHA512:rsa_pss_rsae_sha256:rsa_pss_rsae_sha384:rsa_pss_rsae_sha512:" \
    "RSA+SHA256:RSA+SHA384:RSA+SHA512"

enum {
    MAX_CLIENT_CHAIN = 16 * 1024
};

void tls_server_init(struct tls_server *server, struct store *store, uint64_t seed)
{
    server->store = store;
    entry_cache_init(&server->policies, &tls_policies, seed);
    entry_cache_init(&server->certificates, &tls_certificates, seed);
}

static bool choose_algorithms(SSL_CTX *context)
{
    /* These lists say what is allowed. A level would add only a refusal to show a chain that its owner chose. */
    SSL_CTX_set_security_level(context, 0);
    char list[SUITE_LIST_SIZE];
    suites_list(NULL, 0, list);
    return SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) && SSL_CTX_set_cipher_list(context, list) &&
           SSL_CTX_set_ciphersuites(context, TLS_1_3_SUITES) && SSL_CTX_set1_groups_list(context, GROUPS) &&
           SSL_CTX_set1_sigalgs_list(context, SIGNATURE_SCHEMES);
}

bool tls_server_prepare_handshakes(struct tls_server *server)
{
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (!context || !choose_algorithms(context) || !tickets_enable(context)) {
        char reason[256];
        ERR_error_string_n(ERR_get_error(), reason, sizeof reason);
        log_error("cannot set up TLS: %s", reason);
        SSL_CTX_free(context);
        return false;
    }
    /* HTTP shows by its own framing whether a request was cut short, so close_notify is not insisted on. */
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_COMPRESSION | SSL_OP_CIPHER_SERVER_PREFERENCE |
                                     SSL_OP_PRIORITIZE_CHACHA | SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN);
    SSL_CTX_set_max_cert_list(context, MAX_CLIENT_CHAIN);
    negotiation_install(context);
    server->context = context;
    return true;
}
