#pragma once

#include <openssl/ssl.h>
#include <stdbool.h>

/* Paths of PEM files. */
struct tls_files {
    const char *authority;
    const char *certificate;
    const char *key;
};

/* TLS 1.3 for the control port, open only to clients certified as such by the authority. Logs why it returns NULL. */
SSL_CTX *control_tls_create(const struct tls_files *files);

/* The same, as yet without a certificate, a key or an authority. NULL when memory runs out. */
SSL_CTX *control_tls_create_bare(void);

/* Whether the authorities of `context` vouch for the peer of a connection that was made under another. */
bool control_tls_trusts_peer(const SSL_CTX *context, const SSL *connection);

/* The cause of OpenSSL's latest failure, which it then forgets. */
const char *control_tls_failure(void);
