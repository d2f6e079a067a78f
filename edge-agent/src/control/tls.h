#pragma once

#include <openssl/ssl.h>

/* Paths of PEM files. */
struct tls_files {
    const char *authority;
    const char *certificate;
    const char *key;
};

/* TLS 1.3 for the control port, open only to clients certified as such by the authority. Logs why it returns NULL. */
SSL_CTX *control_tls_create(const struct tls_files *files);

/* The cause of OpenSSL's latest failure, which it then forgets. */
const char *control_tls_failure(void);
