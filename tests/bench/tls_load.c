/*
 * A client that makes full TLS 1.3 handshakes, and checks each. Python's cannot choose the group, which decides the
 * cost.
 *
 *   tls_load PORT CA_FILE EC|RSA < NAMES
 *
 * Connects to 127.0.0.1 once for each line of NAMES, with X25519 and AES-128-GCM. The certificate must be valid for the
 * name, and have a key of that kind. It reads until the server closes, so that the server's work is done and counted.
 */
#include <arpa/inet.h>
#include <err.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static void require(bool condition, const char *name, const char *problem)
{
    if (condition)
        return;
    ERR_print_errors_fp(stderr);
    errx(1, "%s: %s", name, problem);
}

static int connect_to(uint16_t port)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) < 0)
        err(1, "cannot connect");
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return fd;
}

static void shake_hands(SSL_CTX *context, uint16_t port, const char *name, const char *kind)
{
    int fd = connect_to(port);
    SSL *tls = SSL_new(context);
    require(tls && SSL_set_fd(tls, fd) && SSL_set_tlsext_host_name(tls, name) && SSL_set1_host(tls, name) &&
                SSL_connect(tls) == 1,
            name, "the handshake failed");
    require(!SSL_session_reused(tls) && EVP_PKEY_is_a(X509_get0_pubkey(SSL_get0_peer_certificate(tls)), kind), name,
            "it was another kind of handshake");
    SSL_shutdown(tls);
    char byte;
    require(SSL_read(tls, &byte, 1) <= 0, name, "the server spoke first");
    require(SSL_SESSION_has_ticket(SSL_get0_session(tls)), name, "the server gave no ticket");
    ERR_clear_error();
    SSL_free(tls);
    close(fd);
}

int main(int count, char **arguments)
{
    if (count != 4)
        errx(2, "usage: tls_load PORT CA_FILE EC|RSA < NAMES");
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    require(context && SSL_CTX_load_verify_file(context, arguments[2]) &&
                SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) && SSL_CTX_set1_groups_list(context, "X25519") &&
                SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256"),
            arguments[2], "cannot set up TLS");
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    for (char name[256]; fgets(name, sizeof name, stdin);) {
        name[strcspn(name, "\n")] = '\0';
        shake_hands(context, (uint16_t)atoi(arguments[1]), name, arguments[3]);
    }
    return 0;
}
