#include "join/client.h"

#include "control/tls.h"
#include "join/complaint.h"

#include <errno.h>
#include <netdb.h>
#include <openssl/ssl.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    TIMEOUT_SECONDS = 20,
    MAX_ANSWER = 64 << 10,
};

/* -1 with errno set. On Linux the timeout for sending also bounds `connect`. */
static int connect_to(const struct addrinfo *address)
{
    static const struct timeval timeout = {.tv_sec = TIMEOUT_SECONDS};
    int socket_fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (socket_fd < 0)
        return -1;
    setsockopt(socket_fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    setsockopt(socket_fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    if (connect(socket_fd, address->ai_addr, address->ai_addrlen) == 0)
        return socket_fd;
    int cause = errno == EINPROGRESS ? ETIMEDOUT : errno;
    close(socket_fd);
    errno = cause;
    return -1;
}

static bool open_socket(struct api_connection *connection)
{
    const struct control_plane *plane = connection->plane;
    struct addrinfo *found;
    int failure = getaddrinfo(plane->host, plane->port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (failure)
        return COMPLAIN("cannot look up %s: %s.", plane->host, gai_strerror(failure));
    int socket_fd = -1;
    for (const struct addrinfo *each = found; each && socket_fd < 0; each = each->ai_next)
        socket_fd = connect_to(each);
    int cause = errno;
    freeaddrinfo(found);
    if (socket_fd < 0)
        return COMPLAIN("cannot connect to port %s of %s: %s.", plane->port, plane->host, strerror(cause));
    union endpoint own = {0};
    getsockname(socket_fd, &own.any, &(socklen_t){sizeof own});
    connection->own_address = endpoint_address(&own);
    if ((connection->stream = BIO_new_socket(socket_fd, BIO_CLOSE)))
        return true;
    close(socket_fd);
    return COMPLAIN("out of memory.");
}

static BIO *new_tls_filter(const char *roots)
{
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    BIO *filter = NULL;
    if (context && (roots ? SSL_CTX_load_verify_file(context, roots) : SSL_CTX_set_default_verify_paths(context))) {
        SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
        SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
        filter = BIO_new_ssl(context, true);
    }
    SSL_CTX_free(context);
    return filter;
}

static bool expect_host(SSL *tls, const char *host)
{
    struct ip_address address;
    if (ip_address_parse(host, &address))
        return X509_VERIFY_PARAM_set1_ip(SSL_get0_param(tls), address.bytes, address.length);
    return SSL_set1_host(tls, host) && SSL_set_tlsext_host_name(tls, host);
}

static bool secure(struct api_connection *connection)
{
    const struct control_plane *plane = connection->plane;
    BIO *filter = new_tls_filter(plane->roots);
    if (!filter)
        return COMPLAIN("cannot use the authorities in %s: %s.", plane->roots ? plane->roots : "the system's store",
                        control_tls_failure());
    connection->stream = BIO_push(filter, connection->stream);
    SSL *tls = NULL;
    BIO_get_ssl(filter, (void *)&tls);
    if (expect_host(tls, plane->host) && BIO_do_handshake(filter) == 1)
        return true;
    long verdict = SSL_get_verify_result(tls);
    if (verdict == X509_V_OK)
        return COMPLAIN("no TLS with %s: %s.", plane->authority, control_tls_failure());
    return COMPLAIN("the certificate of %s is not trusted: %s. If it comes from an authority of your own, name that "
                    "with --roots.",
                    plane->authority, X509_verify_cert_error_string(verdict));
}

bool api_connect(const struct control_plane *plane, struct api_connection *connection)
{
    *connection = (struct api_connection){.plane = plane};
    if (open_socket(connection) && (!plane->is_secure || secure(connection)))
        return true;
    BIO_free_all(connection->stream);
    return false;
}

static bool send_request(const struct api_connection *connection, const char *path, struct bytes json)
{
    int sent = BIO_printf(connection->stream,
                          "POST /client/v4%s HTTP/1.1\r\nHost: %s\r\nUser-Agent: selvedge-edge/" SELVEDGE_VERSION
                          "\r\nContent-Type: application/json\r\nContent-Length: %zu\r\nConnection: close\r\n\r\n%.*s",
                          path, connection->plane->authority, json.length, (int)json.length, json.data);
    return sent > 0 || COMPLAIN("%s hung up.", connection->plane->authority);
}

static bool receive(const struct api_connection *connection, struct join_answer *answer)
{
    static uint8_t received[MAX_ANSWER];
    for (size_t length = 0;;) {
        int count = BIO_read(connection->stream, received + length, (int)(sizeof received - length));
        length += count > 0 ? (size_t)count : 0;
        enum answer_progress progress = join_answer_parse(bytes_of(received, length), count <= 0, answer);
        if (progress == ANSWER_WHOLE)
            return true;
        join_answer_clear(answer);
        if (progress == ANSWER_MALFORMED)
            return COMPLAIN("%s gave no whole answer in HTTP.", connection->plane->authority);
    }
}

static bool accept_answer(const struct control_plane *plane, struct join_answer *answer)
{
    if (answer->status == 200 && strcmp(join_answer_text(answer, "success"), "true") == 0)
        return true;
    const char *reason = join_answer_text(answer, "errors.array_0.message");
    bool is_accepted = *reason ? COMPLAIN("%s refused. %s", plane->authority, reason)
                               : COMPLAIN("%s answered with status %u, and not as Selvedge's API does. Is that the "
                                          "dashboard's URL?",
                                          plane->authority, answer->status);
    join_answer_clear(answer);
    return is_accepted;
}

bool api_post(struct api_connection *connection, const char *path, struct bytes json, struct join_answer *answer)
{
    bool is_answered = send_request(connection, path, json) && receive(connection, answer);
    BIO_free_all(connection->stream);
    return is_answered && accept_answer(connection->plane, answer);
}
