#include "http/origin/roots.h"

#include "base/certificate.h"
#include "base/log.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <stdlib.h>

struct root {
    unsigned long subject_hash;
    size_t offset;
    size_t length;
    X509 *parsed;
};

struct public_roots {
    BUF_MEM *der; /* Of all, one after the other. */
    struct root *items;
    size_t count;
};

static unsigned long hash_of(const X509_NAME *name)
{
    return X509_NAME_hash_ex(name, NULL, NULL, NULL);
}

static bool add_root(struct public_roots *roots, struct bytes der)
{
    X509 *certificate = certificate_skim(der);
    if (!certificate)
        return false;
    struct root root = {hash_of(X509_get_subject_name(certificate)), roots->der->length, der.length, NULL};
    X509_free(certificate);

    struct root *items = reallocarray(roots->items, roots->count + 1, sizeof *items);
    if (!items)
        return false;
    roots->items = items;
    if (!BUF_MEM_grow(roots->der, root.offset + der.length))
        return false;
    memcpy(roots->der->data + root.offset, der.data, der.length);
    items[roots->count++] = root;
    return true;
}

/* Returns what is wrong with the file, or NULL. */
static const char *read_roots(struct public_roots *roots, const char *path)
{
    BIO *file = BIO_new_file(path, "r");
    if (!file)
        return strerror(errno);
    bool is_sound = true;
    uint8_t *der;
    long length;
    while (is_sound && PEM_bytes_read_bio(&der, &length, NULL, PEM_STRING_X509, file, NULL, "")) {
        is_sound = add_root(roots, bytes_of(der, (size_t)length));
        OPENSSL_free(der);
    }
    BIO_free(file);
    if (!is_sound || ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE)
        return "a certificate cannot be parsed";
    return roots->count ? NULL : "there is no certificate in PEM";
}

struct public_roots *public_roots_load(const char *path)
{
    static struct public_roots roots;
    const char *file = path ? path : getenv(X509_get_default_cert_file_env());
    if (!file)
        file = X509_get_default_cert_file();
    const char *fault = (roots.der = BUF_MEM_new()) ? read_roots(&roots, file) : strerror(ENOMEM);
    ERR_clear_error();
    if (fault && path) {
        log_error("cannot use the origin roots in %s: %s", file, fault);
        return NULL;
    }
    if (fault)
        log_warning("strict mode may refuse good origins, since the roots in %s cannot be used: %s", file, fault);
    return &roots;
}

void public_roots_find(struct public_roots *roots, const X509_NAME *subject, STACK_OF(X509) * found)
{
    unsigned long hash = hash_of(subject);
    for (size_t i = 0; i < roots->count; i++) {
        struct root *root = &roots->items[i];
        if (root->subject_hash != hash)
            continue;
        if (root->parsed || (root->parsed = certificate_parse(bytes_of(roots->der->data + root->offset, root->length))))
            sk_X509_push(found, root->parsed);
    }
}
