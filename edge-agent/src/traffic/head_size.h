/* What a head comes to when it is written, for keeping it within HTTP_MAX_HEAD. */
#pragma once

#include "http/message.h"

static inline size_t field_size(const struct http_field *field)
{
    return field->name.length + field->value.length + sizeof ": \r\n" - 1;
}

/* Without its target and its fields. */
static inline size_t bare_request_size(const struct http_request *request)
{
    return request->method.length + request->host.length + request->port.length;
}

static inline size_t room_in_head(size_t taken)
{
    return taken < HTTP_MAX_HEAD ? HTTP_MAX_HEAD - taken : 0;
}
