#include "base/certificate.h"

#include <openssl/err.h>
#include <openssl/provider.h>

static X509 *parse_in(OSSL_LIB_CTX *library, struct bytes der)
{
    const uint8_t *next = der.data;
    ERR_set_mark();
    X509 *certificate = (X509 *)ASN1_item_d2i_ex(NULL, &next, (long)der.length, ASN1_ITEM_rptr(X509), library, NULL);
    ERR_pop_to_mark();
    if (certificate && next == der.data + der.length)
        return certificate;
    X509_free(certificate);
    return NULL;
}

X509 *certificate_parse(struct bytes der)
{
    return parse_in(NULL, der);
}

X509 *certificate_skim(struct bytes der)
{
    static OSSL_LIB_CTX *without_algorithms;
    if (!without_algorithms && (without_algorithms = OSSL_LIB_CTX_new()))
        OSSL_PROVIDER_load(without_algorithms, "null");
    return parse_in(without_algorithms, der);
}
