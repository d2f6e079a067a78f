/* Calls the control plane's API, on a connection for each call. Each function is false after saying what went wrong. */
#pragma once

#include "join/answer.h"
#include "join/options.h"

#include <openssl/bio.h>

struct api_connection {
    const struct control_plane *plane;
    BIO *stream;
    struct ip_address own_address;
};

/* Over HTTPS it checks the server's certificate and name. */
bool api_connect(const struct control_plane *plane, struct api_connection *connection);

/* Posts JSON to a path beneath /client/v4, and closes the connection. Clear the answer if it succeeds. */
bool api_post(struct api_connection *connection, const char *path, struct bytes json, struct join_answer *answer);
