#pragma once

#include "base/bytes.h"

#include <openssl/x509.h>

/*
 * Parses a DER certificate but leaves its public key as bytes, which spares OpenSSL 3.0 nine tenths of the work. The
 * result can be read, and neither verified nor shown to a peer. NULL unless this is one certificate and nothing more.
 */
X509 *certificate_skim(struct bytes der);
