/* Brings the servers' lines from their journals into the file. What it cannot write it counts, and says so later. */
#pragma once

#include "access_log/file.h"
#include "stats/journal.h"

enum {
    LOGGER_BATCH_SIZE = 256 * 1024
};

/* Zero it and set the first three. */
struct logger {
    struct log_file file;
    struct journals *journals;
    size_t cores;
    uint64_t dropped; /* Requests that no line tells of yet. */
    bool is_failing;
    uint8_t batch[LOGGER_BATCH_SIZE];
};

/* It trusts nothing that a server can write. */
void logger_drain(struct logger *logger);
