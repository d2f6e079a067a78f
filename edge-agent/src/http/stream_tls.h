/* The parts of a stream that its two files share. Nobody else needs this. */
#pragma once

#include "http/stream.h"

/* One system call each. Receiving gives 0 if nothing came; the stream's flags say why. */
size_t stream_receive(struct stream *stream, void *space, size_t capacity);
bool stream_send(struct stream *stream, struct buffer *queue);

bool stream_tls_read(struct stream *stream);
bool stream_tls_write(struct stream *stream);

/* Queues close_notify, once, and sends what it can. */
void stream_tls_say_goodbye(struct stream *stream);
void stream_tls_free(struct stream *stream);
