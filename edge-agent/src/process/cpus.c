#include "process/cpus.h"

#include "base/log.h"

#include <errno.h>
#include <sched.h>
#include <string.h>

size_t cpus_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

void cpus_pin(size_t index)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        size_t to_skip = index % (size_t)CPU_COUNT(&allowed);
        size_t cpu = 0;
        while (!CPU_ISSET(cpu, &allowed) || to_skip--)
            cpu++;
        CPU_ZERO(&allowed);
        CPU_SET(cpu, &allowed);
        if (sched_setaffinity(0, sizeof allowed, &allowed) == 0)
            return;
    }
    log_warning("cannot pin this process to a CPU: %s", strerror(errno));
}
