/* UDP queries that wait for a signature. */
#pragma once

#include "dns/reply.h"

#include <sys/socket.h>

/*
 * Takes over a query whose reply lacked a signature, and answers it on `fd` once the keyholder has. `reply` has the
 * addresses to send with. If too many wait, the query is dropped: the client asks again, where it would keep a
 * SERVFAIL.
 */
void dns_park(struct store *store, int fd, const struct msghdr *reply, const struct dns_query *query,
              const struct dns_subject *subject);

bool dns_parking_is_empty(void);
