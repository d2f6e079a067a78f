/* `selvedge-edge try` without its process: a Trial's bytes in, a TrialReport's bytes out. */
#pragma once

#include "base/bytes.h"

#include <protobuf-c/protobuf-c.h>

/* `microseconds` is the time of visits that name none. Returns NULL, or else why there can be no report. */
const char *trial_run(struct bytes packed, uint64_t microseconds, ProtobufCBuffer *report);
