/* A visitor's HTTP/1 connection: one request after another, its timeouts, and its end. */
#pragma once

#include "http/connection.h"

/* Takes over the connection. */
void visitor_start(struct connection *connection);
