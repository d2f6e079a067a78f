/* What an authoritative server says to a question (RFC 1034, section 4.3.2). */
#pragma once

#include "dns/reply.h"

/* Adds the records for `name`, which is in lower case, and `type` to the reply. */
enum dns_rcode dns_resolve(const struct store_view *view, struct bytes name, uint16_t type, struct dns_reply *reply);
