#pragma once

#include "base/bytes.h"

#include <openssl/x509.h>

/* NULL unless this is one certificate in DER, and nothing more. */
X509 *certificate_parse(struct bytes der);

/*
 * The same, but it leaves its public key as bytes, which spares OpenSSL 3.0 nine tenths of the work. The
 * result can be read, and neither verified nor shown to a peer.
 */
X509 *certificate_skim(struct bytes der);
