/* The "host:port" of a request. */
#pragma once

#include "base/arena.h"
#include "http/failure.h"

/* Sets the request's host and port. */
enum http_failure http_read_authority(struct bytes authority, struct arena *arena, struct http_request *request);
