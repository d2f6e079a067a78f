#include "control/identity.h"

#include "base/certificate.h"
#include "base/log.h"
#include "control/validate_tls.h"
#include "store/format.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>

static bool add_to_digest(struct digest *sum, const X509 *certificate)
{
    struct digest hash;
    if (!X509_digest(certificate, EVP_sha256(), hash.bytes, NULL))
        return false;
    digest_add(sum, hash);
    return true;
}

static bool digest_certificates(SSL_CTX *tls, struct digest *sum)
{
    *sum = (struct digest){0};
    STACK_OF(X509) *authorities = X509_STORE_get1_all_certs(SSL_CTX_get_cert_store(tls));
    bool is_done = authorities && add_to_digest(sum, SSL_CTX_get0_certificate(tls));
    for (int i = 0; is_done && i < sk_X509_num(authorities); i++)
        is_done = add_to_digest(sum, sk_X509_value(authorities, i));
    sk_X509_pop_free(authorities, X509_free);
    return is_done;
}

static bool show(SSL_CTX *tls, ProtobufCBinaryData der, EVP_PKEY *key, struct problem *problem)
{
    X509 *certificate = certificate_parse(bytes_of_field(der));
    if (!certificate)
        return refuse(problem, "the certificate cannot be parsed");
    bool is_shown = SSL_CTX_use_cert_and_key(tls, certificate, key, NULL, true) == 1;
    X509_free(certificate);
    return is_shown || refuse(problem, "the certificate is not for this edge's key");
}

static bool trust(SSL_CTX *tls, const Selvedge__Renewal *renewal, struct problem *problem)
{
    if (!validate_authorities(renewal->workers_authorities, renewal->n_workers_authorities, problem))
        return false;
    for (size_t i = 0; i < renewal->n_workers_authorities; i++) {
        X509 *authority = certificate_parse(bytes_of_field(renewal->workers_authorities[i]));
        bool is_added =
            authority && X509_check_ca(authority) && X509_STORE_add_cert(SSL_CTX_get_cert_store(tls), authority);
        X509_free(authority);
        if (!is_added)
            return refuse(problem, "a certificate of the workers' authorities is not that of an authority");
    }
    return true;
}

/* The context that follows `present`, or NULL. */
static SSL_CTX *renew(SSL_CTX *present, const Selvedge__Renewal *renewal, struct problem *problem)
{
    SSL_CTX *tls = control_tls_create_bare();
    if (tls && !renewal->n_workers_authorities)
        SSL_CTX_set1_cert_store(tls, SSL_CTX_get_cert_store(present));
    bool is_made = (tls || out_of_memory(problem)) &&
                   show(tls, renewal->certificate, SSL_CTX_get0_privatekey(present), problem) &&
                   trust(tls, renewal, problem);
    ERR_clear_error();
    if (is_made)
        return tls;
    SSL_CTX_free(tls);
    return NULL;
}

/* NULL if there is none, or if it followed other files than the flags now name. */
static Selvedge__Renewal *read_renewal(const struct identity *identity)
{
    struct bytes value = note_value(&identity->note);
    if (!bytes_start_with(value, digest_bytes(&identity->base)))
        return NULL;
    return selvedge__renewal__unpack(NULL, value.length - DIGEST_SIZE, value.data + DIGEST_SIZE);
}

static bool write_renewal(struct identity *identity, Selvedge__Renewal renewal, struct problem *problem)
{
    Selvedge__Renewal *earlier = renewal.n_workers_authorities ? NULL : read_renewal(identity);
    if (earlier) {
        renewal.n_workers_authorities = earlier->n_workers_authorities;
        renewal.workers_authorities = earlier->workers_authorities;
    }
    uint8_t buffer[NOTE_MAX_SIZE];
    struct writer value = writer_on(buffer, sizeof buffer);
    write_bytes(&value, digest_bytes(&identity->base));
    uint8_t *room = writer_reserve(&value, selvedge__renewal__get_packed_size(&renewal));
    if (room)
        selvedge__renewal__pack(&renewal, room);
    selvedge__renewal__free_unpacked(earlier, NULL);
    if (!room)
        return refuse(problem, "the certificates take more than %d KiB", NOTE_MAX_SIZE >> 10);
    return note_replace(&identity->note, writer_bytes(&value)) || cannot_now(problem, strerror(errno));
}

static void replace_context(struct identity *identity, SSL_CTX *tls)
{
    SSL_CTX_free(identity->tls);
    identity->tls = tls;
    identity->renewals++;
}

bool identity_open(struct identity *identity, const struct tls_files *files, const char *directory)
{
    if (!(identity->tls = control_tls_create(files)))
        return false;
    if (!digest_certificates(identity->tls, &identity->base) || !note_open(&identity->note, directory, "renewal")) {
        log_error("cannot read the renewed certificate in %s: %s", directory, strerror(errno));
        return false;
    }
    Selvedge__Renewal *renewal = read_renewal(identity);
    if (!renewal)
        return true;
    struct problem problem;
    SSL_CTX *tls = renew(identity->tls, renewal, &problem);
    selvedge__renewal__free_unpacked(renewal, NULL);
    if (tls)
        replace_context(identity, tls);
    else
        log_error("cannot use the renewed certificate in %s: %s", directory, problem.reason);
    return tls != NULL;
}

bool identity_renew(struct identity *identity, const Selvedge__Renewal *renewal, struct problem *problem)
{
    SSL_CTX *tls = renew(identity->tls, renewal, problem);
    if (!tls || !write_renewal(identity, *renewal, problem)) {
        SSL_CTX_free(tls);
        return false;
    }
    replace_context(identity, tls);
    return true;
}
