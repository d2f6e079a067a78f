/* A session with its streams, and frames written by hand to send to it. */
#pragma once

#include "base/list.h"
#include "http/h2/session.h"

struct test_stream {
    struct h2_stream stream;
    struct arena arena;
    struct http_request request;
    struct list among_all;
    uint64_t taken;
    bool has_responded;
};

struct test_server {
    struct h2_session session;
    struct buffer out;
    struct list streams; /* The oldest first. */
    uint64_t now;
};

/* It has had the preface and empty SETTINGS, and its answer to them is gone. */
void server_start(struct test_server *server);
void server_stop(struct test_server *server);
void server_release(struct test_stream *stream, uint32_t code);

/* Tells whether the server took it. */
bool send_frame(struct test_server *server, uint8_t type, uint8_t flags, uint32_t id, struct bytes payload);

/* `fields` holds "name=value" and a bar after each. They are neither indexed nor compressed. */
void write_fields(struct writer *block, struct bytes fields);
