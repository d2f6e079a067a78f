/* The socket `handover` in the store's folder, and the connections to it. All of these fail with errno set. */
#pragma once

#include "handover/message.h"

#include <sys/types.h>

/* `folder` is the store's, and `directory` the same, open. Only the holder of its lock may listen or unlink. */
int channel_listen(const char *folder, int directory);
void channel_unlink(int directory);
int channel_connect(const char *folder, int directory);
int channel_accept(int listening_socket);

/* Fails with EPERM for another user's process, and with ESRCH for one that this cannot see. */
bool channel_check_peer(int channel, pid_t *pid);

/* These wait for at most CHANNEL_PATIENCE_SECONDS. `fd` is -1, or NULL, for none. A closed connection gives ECONNRESET.
 */
enum {
    CHANNEL_PATIENCE_SECONDS = 10
};

bool channel_send(int channel, const struct handover_message *message, int fd);
bool channel_receive(int channel, struct handover_message *message, int *fd);
