#pragma once

#include <errno.h>
#include <stdbool.h>
#include <unistd.h>

/* Gives `fd` if setting it up went well. Otherwise closes it, unless it is -1, and gives -1 with errno as it was. */
static inline int close_unless(bool is_ready, int fd)
{
    if (is_ready)
        return fd;
    int error = errno;
    if (fd >= 0)
        close(fd);
    errno = error;
    return -1;
}
