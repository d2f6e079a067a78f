/* A visitor's connection from its first byte of TLS until HTTP/1 or HTTP/2 takes it. */
#pragma once

#include "http/connection.h"

/* Takes over the connection. */
void handshake_start(struct connection *connection);
