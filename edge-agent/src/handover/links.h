/* XDP's links pass to the successor, which puts its own program in them. So no packet meets none. */
#pragma once

#include "packet/path.h"

/* The incumbent's side. Fails with errno set. */
bool links_send(const struct packet_path *path, int channel);

/* Before packet_path_attach. Fails, and logs why, if an interface would lose its program. */
bool links_claim(struct packet_path *path);
