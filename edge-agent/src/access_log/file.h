/* `access.log` and its older copies, in a folder that is open. A file only ever gains whole lines. */
#pragma once

#include "access_log/options.h"

/* Set the first two, and `fd` to -1. */
struct log_file {
    const struct access_log_options *options;
    int directory;
    int fd;
};

/* Opens and locks the folder, and makes it for that user if it is missing. Logs why it fails, and then gives -1. */
int log_directory_open(const char *path, uid_t user, gid_t group);

/* Appends all of `lines`, to a new file if the present one would grow too large. Or none, with errno set. */
bool log_file_append(struct log_file *file, struct bytes lines);
