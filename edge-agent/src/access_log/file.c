#include "access_log/file.h"

#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_NAME "access.log"

int log_directory_open(const char *path, uid_t user, gid_t group)
{
    bool is_new = mkdir(path, 0750) == 0;
    int directory = is_new || errno == EEXIST ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (directory >= 0 && (!is_new || geteuid() != 0 || fchown(directory, user, group) == 0) &&
        flock(directory, LOCK_EX | LOCK_NB) == 0)
        return directory;
    log_error("cannot use %s for the access log: %s", path,
              errno == EWOULDBLOCK ? "it is a store, or another edge is using it" : strerror(errno));
    if (directory >= 0)
        close(directory);
    return -1;
}

static void let_go(struct log_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    file->fd = -1;
}

static bool write_all(int fd, struct bytes bytes)
{
    while (bytes.length) {
        ssize_t written = write(fd, bytes.data, bytes.length);
        if (written < 0)
            return false;
        bytes = bytes_after(bytes, (size_t)written);
    }
    return true;
}

/* A writer that was killed may have left half a line. */
static bool end_last_line(int fd)
{
    struct stat status;
    char last;
    return fstat(fd, &status) == 0 &&
           (pread(fd, &last, 1, status.st_size - 1) != 1 || last == '\n' || write_all(fd, BYTES("\n")));
}

/* Another program may have moved or removed the file that is open. */
static bool open_current(struct log_file *file, struct stat *status)
{
    struct stat named;
    if (file->fd >= 0 && fstat(file->fd, status) == 0 && fstatat(file->directory, FILE_NAME, &named, 0) == 0 &&
        named.st_ino == status->st_ino)
        return true;
    let_go(file);
    file->fd = openat(file->directory, FILE_NAME, O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0640);
    if (file->fd >= 0 && end_last_line(file->fd) && fstat(file->fd, status) == 0)
        return true;
    let_go(file);
    return false;
}

static const char *name_of(unsigned age, char name[static 32])
{
    snprintf(name, 32, FILE_NAME ".%u", age);
    return age ? name : FILE_NAME;
}

/* Files move up only as far as the first gap, so that a rotation that fails and is tried again costs no further one. */
static bool rotate(const struct log_file *file)
{
    char from[32], to[32];
    unsigned age = 1;
    struct stat status;
    while (age < file->options->older_files && fstatat(file->directory, name_of(age, to), &status, 0) == 0)
        age++;
    for (; age; age--)
        if (renameat(file->directory, name_of(age - 1, from), file->directory, name_of(age, to)) != 0)
            return false;
    return true;
}

bool log_file_append(struct log_file *file, struct bytes lines)
{
    struct stat status;
    if (!open_current(file, &status))
        return false;
    bool is_full = status.st_size && (uint64_t)status.st_size + lines.length > file->options->file_size;
    if (is_full && (!rotate(file) || !open_current(file, &status)))
        return false;
    if (write_all(file->fd, lines))
        return true;
    int cause = errno;
    if (ftruncate(file->fd, status.st_size) != 0)
        let_go(file);
    errno = cause;
    return false;
}
