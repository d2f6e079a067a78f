/* Names for addresses of code. Children are forks, so theirs are the supervisor's too. Nothing here allocates. */
#pragma once

#include "base/writer.h"
#include "vitals/trace.h"

enum {
    BUILD_ID_SIZE = 41
};

/* This binary's, in hex. Empty if it was linked without one. */
const char *build_id(void);

/*
 * A line for each frame, as far as they fit. An address outside all code is left out: on a smashed stack it may be a
 * piece of a request or of a key.
 */
void write_backtrace(struct writer *writer, const struct trace *trace);
