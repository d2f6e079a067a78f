#include "handover/herald.h"

#include "base/bytes.h"
#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static int outcome = -1;

void herald_detach(void)
{
    int ends[2];
    pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid < 0) {
        log_error("cannot start a successor: %s", strerror(errno));
        _exit(EXIT_FAILURE);
    }
    if (pid == 0) {
        close(ends[0]);
        outcome = ends[1];
        setsid();
        return;
    }
    close(ends[1]);
    char success;
    _exit(read(ends[0], &success, 1) == 1 ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* As in sd_notify(3), which is not worth a library. */
static void notify(const char *state)
{
    const char *path = getenv("NOTIFY_SOCKET");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = path ? strlen(path) : 0;
    if (!length || length > sizeof address.sun_path)
        return;
    memcpy(address.sun_path, path, length);
    if (path[0] == '@')
        address.sun_path[0] = '\0';
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length);
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || sendto(fd, state, strlen(state), MSG_NOSIGNAL, (struct sockaddr *)&address, size) < 0)
        log_warning("cannot tell the service manager %s: %s", state, strerror(errno));
    if (fd >= 0)
        close(fd);
}

void herald_ready(void)
{
    if (outcome < 0)
        notify("READY=1");
    else if (write(outcome, "", 1) != 1)
        log_warning("nobody is waiting to hear that the upgrade went well");
    herald_leave();
}

void herald_failure(void)
{
    if (outcome < 0)
        notify("STOPPING=1");
    herald_leave();
}

void herald_successor(pid_t pid)
{
    char state[32];
    snprintf(state, sizeof state, "MAINPID=%d", pid);
    notify(state);
}

void herald_leave(void)
{
    if (outcome >= 0)
        close(outcome);
    outcome = -1;
}
