/* The folder of the edge's key and settings. Each function is false after saying what went wrong. */
#pragma once

#include "base/bytes.h"

struct join_folder {
    const char *path;
    int descriptor;
};

/* Makes it if it is missing, and locks it against a second `join`. */
bool join_folder_open(const char *path, struct join_folder *folder);

/* Replaces the file at once or not at all, and has it on the disk. Only its owner may read it. */
bool join_folder_write(const struct join_folder *folder, const char *name, struct bytes content);
