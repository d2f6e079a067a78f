/* The flags with which the service starts a joined edge. */
#pragma once

#include "base/writer.h"
#include "join/options.h"

/*
 * Those of both lists that this machine has. `own_address` stands in for the public ones that it lacks, which NAT must
 * bring there. Never the wildcard, whose port 53 systemd-resolved would deny us.
 */
struct join_addresses join_usual_listening(const struct join_addresses *public, const struct join_addresses *of_group,
                                           struct ip_address own_address);

/* The file that the systemd unit reads. False if `name` cannot be an edge's. */
bool join_write_settings(struct writer *out, const char *name, const struct join_options *options);
