/* The certificate whose key a visitor proved to have. Any is let in, and each request asks whether it counts now. */
#pragma once

#include "tls/policy.h"

enum client_verdict {
    CLIENT_ABSENT,
    CLIENT_UNTRUSTED,
    CLIENT_OUT_OF_DATE,
    CLIENT_REVOKED, /* Or issued for another zone. */
    CLIENT_VALID,
};

/* In printable ASCII, and valid for as long as the certificate is. */
struct client_identity {
    struct bytes subject; /* These two as in RFC 2253. */
    struct bytes issuer;
    struct bytes serial;
    struct bytes fingerprint;
    struct bytes der_in_base64;
};

/* Takes a reference of its own. NULL without memory. */
struct client_certificate *client_certificate_create(X509 *shown);

/* These two take NULL. */
void client_certificate_destroy(struct client_certificate *certificate);
enum client_verdict client_certificate_judge(struct client_certificate *certificate, struct tls_policy *policy,
                                             const struct store_view *view);

/* For one that was judged valid. NULL without memory. */
const struct client_identity *client_certificate_identity(struct client_certificate *certificate);
