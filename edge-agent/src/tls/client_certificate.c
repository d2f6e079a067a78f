#include "tls/client_certificate.h"

#include "store/tls.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <stdlib.h>

struct client_certificate {
    X509 *shown;
    struct digest fingerprint;
    bool is_trusted;
    struct digest trusted_under; /* The hash of the policy that `is_trusted` holds for. */
    BIO *text;                   /* What `identity` points into. NULL until that is needed. */
    struct client_identity identity;
};

struct client_certificate *client_certificate_create(X509 *shown)
{
    struct client_certificate *certificate = calloc(1, sizeof *certificate);
    if (!certificate || !X509_digest(shown, EVP_sha256(), certificate->fingerprint.bytes, NULL) ||
        !X509_up_ref(shown)) {
        free(certificate);
        return NULL;
    }
    certificate->shown = shown;
    return certificate;
}

void client_certificate_destroy(struct client_certificate *certificate)
{
    if (!certificate)
        return;
    X509_free(certificate->shown);
    BIO_free(certificate->text);
    free(certificate);
}

/* An authority signs devices' certificates itself, so no issuer that a visitor sends along is looked at. */
static bool comes_from(X509 *shown, STACK_OF(X509) * authorities)
{
    X509_STORE_CTX *chain = authorities ? X509_STORE_CTX_new() : NULL;
    bool is_trusted = false;
    if (chain && X509_STORE_CTX_init(chain, NULL, shown, NULL) &&
        X509_STORE_CTX_set_purpose(chain, X509_PURPOSE_SSL_CLIENT)) {
        X509_STORE_CTX_set0_trusted_stack(chain, authorities);
        X509_STORE_CTX_set_flags(chain, X509_V_FLAG_PARTIAL_CHAIN | X509_V_FLAG_NO_CHECK_TIME);
        is_trusted = X509_verify_cert(chain) == 1;
    }
    X509_STORE_CTX_free(chain);
    ERR_clear_error();
    return is_trusted;
}

enum client_verdict client_certificate_judge(struct client_certificate *certificate, struct tls_policy *policy,
                                             const struct store_view *view)
{
    if (!certificate)
        return CLIENT_ABSENT;
    if (!digest_equal(certificate->trusted_under, policy->cached.hash)) {
        certificate->is_trusted = comes_from(certificate->shown, tls_policy_client_authorities(policy));
        certificate->trusted_under = policy->cached.hash;
    }
    if (!certificate->is_trusted)
        return CLIENT_UNTRUSTED;
    if (X509_cmp_current_time(X509_get0_notBefore(certificate->shown)) >= 0 ||
        X509_cmp_current_time(X509_get0_notAfter(certificate->shown)) <= 0)
        return CLIENT_OUT_OF_DATE;
    const uint8_t *zone_id = policy->cached.name.zone_id;
    bool is_issued = store_is_issued(view, zone_id, &certificate->fingerprint, SELVEDGE__ISSUED__PURPOSE__CLIENT);
    return is_issued ? CLIENT_VALID : CLIENT_REVOKED;
}

/* These each write one line. RFC 2253's form escapes every byte that is not printable ASCII. */
static bool print_name(BIO *text, const X509_NAME *name)
{
    return X509_NAME_print_ex(text, name, 0, XN_FLAG_RFC2253) >= 0 && BIO_puts(text, "\n") > 0;
}

static bool print_hex(BIO *text, struct bytes bytes, bool is_upper_case)
{
    for (size_t i = 0; i < bytes.length; i++)
        if (BIO_printf(text, is_upper_case ? "%02X" : "%02x", bytes.data[i]) <= 0)
            return false;
    return BIO_puts(text, "\n") > 0;
}

static bool print_der(BIO *text, const X509 *shown)
{
    uint8_t *der = NULL;
    int length = i2d_X509(shown, &der);
    uint8_t *encoded = length > 0 ? malloc(EVP_ENCODE_LENGTH((size_t)length)) : NULL;
    bool is_printed = encoded && BIO_write(text, encoded, EVP_EncodeBlock(encoded, der, length)) > 0;
    free(encoded);
    OPENSSL_free(der);
    return is_printed && BIO_puts(text, "\n") > 0;
}

static struct bytes read_line(struct reader *reader)
{
    const uint8_t *end = memchr(reader->rest.data, '\n', reader->rest.length);
    struct bytes line = read_bytes(reader, (size_t)(end - reader->rest.data));
    read_u8(reader);
    return line;
}

const struct client_identity *client_certificate_identity(struct client_certificate *certificate)
{
    if (certificate->text)
        return &certificate->identity;
    const X509 *shown = certificate->shown;
    const ASN1_INTEGER *serial = X509_get0_serialNumber(shown);
    BIO *text = BIO_new(BIO_s_mem());
    if (!text || !print_name(text, X509_get_subject_name(shown)) || !print_name(text, X509_get_issuer_name(shown)) ||
        !print_hex(text, bytes_of(ASN1_STRING_get0_data(serial), (size_t)ASN1_STRING_length(serial)), true) ||
        !print_hex(text, digest_bytes(&certificate->fingerprint), false) || !print_der(text, shown)) {
        BIO_free(text);
        ERR_clear_error();
        return NULL;
    }
    char *data;
    size_t length = (size_t)BIO_get_mem_data(text, &data);
    struct reader lines = reader_on(bytes_of(data, length));
    struct client_identity *identity = &certificate->identity;
    identity->subject = read_line(&lines);
    identity->issuer = read_line(&lines);
    identity->serial = read_line(&lines);
    identity->fingerprint = read_line(&lines);
    identity->der_in_base64 = read_line(&lines);
    certificate->text = text;
    return identity;
}
