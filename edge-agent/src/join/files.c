#include "join/files.h"

#include "join/complaint.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char unfinished[] = ".joining";

bool join_folder_open(const char *path, struct join_folder *folder)
{
    *folder = (struct join_folder){path, -1};
    if (mkdir(path, 0700) == 0 || errno == EEXIST)
        folder->descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->descriptor < 0 || faccessat(folder->descriptor, ".", W_OK, AT_EACCESS) != 0)
        return COMPLAIN("cannot write in %s: %s.%s", path, strerror(errno), errno == EACCES ? " Run it as root." : "");
    return flock(folder->descriptor, LOCK_EX | LOCK_NB) == 0 || COMPLAIN("another join is at work in %s.", path);
}

static bool write_whole(int file, struct bytes content)
{
    while (content.length) {
        ssize_t count = write(file, content.data, content.length);
        if (count < 0)
            return false;
        content = bytes_after(content, (size_t)count);
    }
    return fsync(file) == 0;
}

bool join_folder_write(const struct join_folder *folder, const char *name, struct bytes content)
{
    int within = folder->descriptor;
    unlinkat(within, unfinished, 0);
    int file = openat(within, unfinished, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool is_written = (file >= 0 && write_whole(file, content) && renameat(within, unfinished, within, name) == 0 &&
                       fsync(within) == 0) ||
                      COMPLAIN("cannot write %s/%s: %s.", folder->path, name, strerror(errno));
    if (file >= 0)
        close(file);
    unlinkat(within, unfinished, 0);
    return is_written;
}
