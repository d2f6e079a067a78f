/* The access log's lines. Each is one JSON object in ASCII, whatever bytes it was made from. */
#pragma once

#include "base/writer.h"
#include "proto/analytics.pb-c.h"

void json_write_request(struct writer *out, const Selvedge__RequestLine *line);

/* Stands for requests that have no line. */
void json_write_gap(struct writer *out, uint64_t microseconds, uint64_t count);
