#include "join/key.h"

#include "control/tls.h"
#include "join/complaint.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/pem.h>

static const char key_file[] = "edge.key";

static bool make_key(const struct join_folder *folder, EVP_PKEY **key)
{
    *key = EVP_EC_gen("P-256");
    BIO *pem = BIO_new(BIO_s_secmem());
    bool is_made = (*key && pem && PEM_write_bio_PrivateKey(pem, *key, NULL, NULL, 0, NULL, NULL)) ||
                   COMPLAIN("cannot make a key: %s.", control_tls_failure());
    if (is_made) {
        char *text = NULL;
        long length = BIO_get_mem_data(pem, (void *)&text);
        is_made = join_folder_write(folder, key_file, bytes_of(text, (size_t)length));
    }
    BIO_free(pem);
    return is_made;
}

static bool obtain_key(const struct join_folder *folder, EVP_PKEY **key)
{
    int file = openat(folder->descriptor, key_file, O_RDONLY | O_CLOEXEC);
    if (file < 0 && errno == ENOENT)
        return make_key(folder, key);
    if (file < 0)
        return COMPLAIN("cannot read %s/%s: %s.", folder->path, key_file, strerror(errno));
    BIO *pem = BIO_new_fd(file, BIO_CLOSE);
    *key = pem ? PEM_read_bio_PrivateKey(pem, NULL, NULL, "") : NULL;
    BIO_free(pem);
    return *key || COMPLAIN("%s/%s holds no unencrypted key. Delete it to have one made.", folder->path, key_file);
}

static bool write_request(EVP_PKEY *key, struct writer *out)
{
    X509_REQ *request = X509_REQ_new();
    uint8_t *der = NULL;
    bool is_signed = request && X509_REQ_set_pubkey(request, key) && X509_REQ_sign(request, key, EVP_sha256());
    int length = is_signed ? i2d_X509_REQ(request, &der) : 0;
    uint8_t *room = length > 0 ? writer_reserve(out, ((size_t)length + 2) / 3 * 4 + 1) : NULL;
    if (room) {
        EVP_EncodeBlock(room, der, length);
        out->length--; /* The terminator. */
    }
    OPENSSL_free(der);
    X509_REQ_free(request);
    return room || COMPLAIN("cannot sign with the key in %s. Delete it to have one made.", key_file);
}

bool join_key_write_request(const struct join_folder *folder, struct writer *out)
{
    EVP_PKEY *key = NULL;
    bool is_written = obtain_key(folder, &key) && write_request(key, out);
    EVP_PKEY_free(key);
    return is_written;
}
