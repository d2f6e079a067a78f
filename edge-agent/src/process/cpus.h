/* The CPUs that this process is allowed to use. */
#pragma once

#include <stddef.h>

size_t cpus_count(void);

/* Binds this process to one of them, counting round and round. A failure is logged. */
void cpus_pin(size_t index);
