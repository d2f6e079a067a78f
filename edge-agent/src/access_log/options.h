#pragma once

#include "stats/privacy.h"

struct access_log_options {
    const char *directory; /* NULL if there is no access log. */
    uint64_t file_size;
    unsigned older_files;
    enum address_privacy privacy; /* Where a zone's own is less strict. */
};
