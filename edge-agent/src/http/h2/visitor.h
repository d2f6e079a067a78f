/* A visitor's HTTP/2 connection: its streams side by side, its timeouts, and its end. */
#pragma once

#include "http/connection.h"

/* Takes over the connection. */
void h2_visitor_start(struct connection *connection);

/* Closes every one, with GOAWAY if that can be sent at once. */
void h2_visitors_dismiss(struct proxy *proxy);

/* So that they learn that the server is draining. */
void h2_visitors_wake(struct proxy *proxy);
