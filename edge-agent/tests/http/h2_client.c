#include "h2_client.h"

#include <stdlib.h>

static struct h2_stream *open_stream(struct h2_session *session)
{
    struct test_stream *opened = calloc(1, sizeof *opened);
    opened->arena = arena_with_limit(1 << 20);
    opened->stream = (struct h2_stream){.arena = &opened->arena, .request = &opened->request};
    list_append(&CONTAINER_OF(session, struct test_server, session)->streams, &opened->among_all);
    return &opened->stream;
}

void server_start(struct test_server *server)
{
    *server = (struct test_server){.session = {.out = &server->out, .open_stream = open_stream}};
    list_init(&server->streams);
    if (!h2_session_start(&server->session))
        abort();
    h2_session_receive(&server->session, &BYTES(NGHTTP2_CLIENT_MAGIC), 0);
    send_frame(server, NGHTTP2_SETTINGS, NGHTTP2_FLAG_NONE, 0, BYTES(""));
    buffer_clear(&server->out);
}

void server_release(struct test_stream *stream, uint32_t code)
{
    h2_stream_release(&stream->stream, code);
    list_remove(&stream->among_all);
    arena_clear(&stream->arena);
    free(stream);
}

void server_stop(struct test_server *server)
{
    for (struct list *link; (link = list_take_first(&server->streams));)
        server_release(CONTAINER_OF(link, struct test_stream, among_all), NGHTTP2_CANCEL);
    h2_session_stop(&server->session);
    buffer_clear(&server->out);
}

bool send_frame(struct test_server *server, uint8_t type, uint8_t flags, uint32_t id, struct bytes payload)
{
    size_t size = H2_FRAME_HEADER_SIZE + payload.length;
    struct writer frame = writer_on(malloc(size), size);
    write_u32(&frame, (uint32_t)payload.length << 8 | type);
    write_u8(&frame, flags);
    write_u32(&frame, id);
    write_bytes(&frame, payload);
    struct bytes input = writer_bytes(&frame);
    h2_session_receive(&server->session, &input, server->now);
    free(frame.data);
    return !input.length;
}

/* RFC 7541, 5.1 and 5.2 */
static void write_string(struct writer *block, struct bytes text)
{
    write_u8(block, text.length < 127 ? (uint8_t)text.length : 127);
    if (text.length >= 127) {
        size_t rest = text.length - 127;
        for (; rest >= 128; rest /= 128)
            write_u8(block, (uint8_t)(rest % 128 + 128));
        write_u8(block, (uint8_t)rest);
    }
    write_bytes(block, text);
}

static struct bytes take_until(struct bytes *text, char separator)
{
    const uint8_t *found = memchr(text->data, separator, text->length);
    struct bytes taken = found ? bytes_of(text->data, (size_t)(found - text->data)) : *text;
    *text = bytes_after(*text, taken.length + (found != NULL));
    return taken;
}

void write_fields(struct writer *block, struct bytes fields)
{
    while (fields.length) {
        struct bytes field = take_until(&fields, '|');
        write_u8(block, 0);
        write_string(block, take_until(&field, '='));
        write_string(block, field);
    }
}
