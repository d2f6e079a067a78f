/* Where a process was when a fatal signal reached it: addresses of code, and nothing else of its memory. */
#pragma once

#include <stdint.h>

enum {
    MAX_FRAMES = 32
};

struct trace {
    uint32_t count;
    uintptr_t frames[MAX_FRAMES];
};

/*
 * From now on a fatal signal fills `trace`, calls `then` unless that is NULL, and ends the process as it would have.
 * A signal that a sanitizer handles is left to it.
 */
void trace_fatal_signals(struct trace *trace, void (*then)(int signal));
