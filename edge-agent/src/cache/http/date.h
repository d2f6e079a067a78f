/* Times as HTTP writes them (RFC 9110, 5.6.7). */
#pragma once

#include "http/message.h"

/* Reads any of the three forms, in any case, as seconds since 1970. */
bool http_date_read(struct bytes text, int64_t *seconds);

/* Fails unless exactly one field has this name, and that holds a date. */
bool http_date_of_field(const struct http_fields *fields, struct bytes name, int64_t *seconds);
