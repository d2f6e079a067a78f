#include "handover/channel.h"

#include "base/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define SOCKET_NAME "handover"

enum {
    BACKLOG = 8
};

union attachment {
    struct cmsghdr header;
    uint8_t room[CMSG_SPACE(sizeof(int))];
};

/* An address has room for only 107 bytes. */
static struct sockaddr_un address_in(const char *folder, int directory)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (snprintf(address.sun_path, sizeof address.sun_path, "%s/" SOCKET_NAME, folder) >= (int)sizeof address.sun_path)
        snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" SOCKET_NAME, directory);
    return address;
}

static bool limit_waiting(int fd)
{
    struct timeval patience = {.tv_sec = CHANNEL_PATIENCE_SECONDS};
    return fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0 &&
           setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0;
}

void channel_unlink(int directory)
{
    unlinkat(directory, SOCKET_NAME, 0);
}

int channel_listen(const char *folder, int directory)
{
    channel_unlink(directory);
    struct sockaddr_un address = address_in(folder, directory);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    return close_unless(fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
                            fchmodat(directory, SOCKET_NAME, 0600, 0) == 0 && listen(fd, BACKLOG) == 0,
                        fd);
}

int channel_connect(const char *folder, int directory)
{
    struct sockaddr_un address = address_in(folder, directory);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    return close_unless(limit_waiting(fd) && connect(fd, (struct sockaddr *)&address, sizeof address) == 0, fd);
}

int channel_accept(int listening_socket)
{
    int fd = accept4(listening_socket, NULL, NULL, SOCK_CLOEXEC);
    return close_unless(limit_waiting(fd), fd);
}

bool channel_check_peer(int channel, pid_t *pid)
{
    struct ucred peer;
    if (getsockopt(channel, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0)
        return false;
    *pid = peer.pid;
    errno = peer.uid != geteuid() ? EPERM : ESRCH;
    return peer.uid == geteuid() && peer.pid > 0;
}

bool channel_send(int channel, const struct handover_message *message, int fd)
{
    uint8_t packet[HANDOVER_MESSAGE_SIZE];
    struct writer writer = writer_on(packet, sizeof packet);
    handover_write(&writer, message);
    struct iovec vector = {packet, writer.length};
    struct msghdr header = {.msg_iov = &vector, .msg_iovlen = 1};
    union attachment attachment = {.room = {0}};
    if (fd >= 0) {
        attachment.header.cmsg_len = CMSG_LEN(sizeof fd);
        attachment.header.cmsg_level = SOL_SOCKET;
        attachment.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&attachment.header), &fd, sizeof fd);
        header.msg_control = &attachment;
        header.msg_controllen = sizeof attachment;
    }
    return sendmsg(channel, &header, MSG_NOSIGNAL) >= 0;
}

bool channel_receive(int channel, struct handover_message *message, int *fd)
{
    uint8_t packet[HANDOVER_MESSAGE_SIZE];
    struct iovec vector = {packet, sizeof packet};
    union attachment attachment;
    struct msghdr header = {.msg_iov = &vector, .msg_iovlen = 1};
    /* The kernel closes descriptors for which there is no room. */
    if (fd) {
        *fd = -1;
        header.msg_control = &attachment;
        header.msg_controllen = CMSG_LEN(sizeof *fd);
    }
    ssize_t length = recvmsg(channel, &header, MSG_CMSG_CLOEXEC);
    if (length <= 0) {
        errno = !length ? ECONNRESET : errno == EAGAIN ? ETIMEDOUT : errno;
        return false;
    }
    const struct cmsghdr *attached = CMSG_FIRSTHDR(&header);
    if (fd && attached && attached->cmsg_type == SCM_RIGHTS && attached->cmsg_len == CMSG_LEN(sizeof *fd))
        memcpy(fd, CMSG_DATA(attached), sizeof *fd);
    bool is_cut = fd && header.msg_flags & MSG_CTRUNC;
    errno = is_cut ? EMFILE : EBADMSG;
    return !is_cut && handover_read(bytes_of(packet, (size_t)length), message);
}
