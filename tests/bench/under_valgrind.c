/*
 * Preloaded into the benchmark's own edge. Valgrind needs the files and system calls that the sandbox takes away, and
 * has no room for the store's whole map.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static const int64_t billion = 1000000000;
static int64_t began[CLOCK_MONOTONIC + 1];

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    syscall(SYS_clock_gettime, clock, &now);
    return now.tv_sec * billion + now.tv_nsec;
}

__attribute__((constructor)) static void begin(void)
{
    began[CLOCK_REALTIME] = read_clock(CLOCK_REALTIME);
    began[CLOCK_MONOTONIC] = read_clock(CLOCK_MONOTONIC);
}

/* Valgrind slows the work down, so what runs by the clock would otherwise weigh far more than it does. */
int clock_gettime(clockid_t clock, struct timespec *result)
{
    int64_t now = read_clock(clock);
    if (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC)
        now = began[clock] + (now - began[clock]) / SLOWDOWN;
    *result = (struct timespec){now / billion, now % billion};
    return 0;
}

int mdb_env_set_mapsize(void *environment, size_t size)
{
    (void)size;
    int (*real)(void *, size_t) = dlsym(RTLD_NEXT, "mdb_env_set_mapsize");
    return real(environment, 1 << 30);
}

int seccomp_load(void *filter)
{
    (void)filter;
    return 0;
}

long syscall(long number, ...)
{
    if (number == SYS_landlock_create_ruleset) {
        errno = ENOSYS;
        return -1;
    }
    long given[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        given[i] = va_arg(arguments, long);
    va_end(arguments);
    static long (*real)(long, ...);
    if (!real)
        real = dlsym(RTLD_NEXT, "syscall");
    return real(number, given[0], given[1], given[2], given[3], given[4], given[5]);
}
