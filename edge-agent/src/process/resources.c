#include "process/resources.h"

#include "base/clock.h"
#include "base/log.h"
#include "vitals/crash_log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum {
    FIRST_MEASURE_MS = 250,
    MEASURE_EVERY_MS = 2000,
    SUPERVISOR = ROLE_COUNT, /* Its place among the roles' figures. */
};

_Static_assert(SUPERVISOR + 1 <= MAX_ROLES, "every role needs figures");

/* What one process had used when it was last measured. */
struct reading {
    pid_t pid;
    uint64_t cpu_microseconds;
};

struct use {
    uint64_t running;
    uint64_t cpu_microseconds; /* Since the last measure. */
    uint64_t memory_bytes;
};

static struct {
    const struct children *children;
    struct timer timer;
    uint64_t measured_at;
    struct reading own;
    struct reading readings[COUNT_OF((struct children){0}.items)];
} resources;

static uint64_t private_memory_of(pid_t pid)
{
    char text[128];
    snprintf(text, sizeof text, "/proc/%d/statm", pid);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t length = read(fd, text, sizeof text);
    close(fd);
    struct bytes pages = bytes_of(text, length > 0 ? (size_t)length : 0);
    bytes_take_until(&pages, ' ');
    uint64_t resident;
    uint64_t shared;
    if (!bytes_to_number(bytes_take_until(&pages, ' '), UINT32_MAX, &resident) ||
        !bytes_to_number(bytes_take_until(&pages, ' '), resident, &shared))
        return 0;
    return (resident - shared) * (uint64_t)getpagesize();
}

static void measure(pid_t pid, struct reading *last, struct use *use)
{
    clockid_t clock;
    struct timespec used;
    if (!pid || clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return;
    struct reading now = {pid, (uint64_t)used.tv_sec * 1000000 + (uint64_t)used.tv_nsec / 1000};
    use->running++;
    use->cpu_microseconds += now.cpu_microseconds - (last->pid == pid ? last->cpu_microseconds : 0);
    use->memory_bytes += private_memory_of(pid);
    *last = now;
}

static void on_timer(struct timer *timer)
{
    const struct children *children = resources.children;
    struct use uses[MAX_ROLES] = {0};
    measure(getpid(), &resources.own, &uses[SUPERVISOR]);
    for (size_t i = 0; i < children->count; i++)
        measure(children->items[i].pid, &resources.readings[i], &uses[children->items[i].role]);
    for (size_t role = 0; role < MAX_ROLES; role++) {
        struct role_figures *figures = &supervisor_figures->roles[role];
        figure_set(&figures->running, uses[role].running);
        figure_set(&figures->memory_bytes, uses[role].memory_bytes);
        figure_add(&figures->cpu_microseconds, uses[role].cpu_microseconds);
    }

    uint64_t now = clock_monotonic_microseconds();
    uint64_t busy = uses[ROLE_SERVER].cpu_microseconds + uses[ROLE_KEYHOLDER].cpu_microseconds;
    figure_set(&supervisor_figures->load_permille, 1000 * busy / ((now - resources.measured_at) * figures_cores()));
    resources.measured_at = now;
    crash_log_refresh();
    timer_start(children->loop, timer, MEASURE_EVERY_MS);
}

bool resources_watch(const struct children *children)
{
    if (!figures_create(children->stage->config->cores)) {
        log_error("cannot share memory with the children: %s", strerror(errno));
        return false;
    }
    for (const struct child *child = children->items; child < children->items + children->count; child++)
        snprintf(supervisor_figures->roles[child->role].name, ROLE_NAME_SIZE, "%s", cast[child->role].name);
    snprintf(supervisor_figures->roles[SUPERVISOR].name, ROLE_NAME_SIZE, "supervisor");
    resources.children = children;
    resources.measured_at = clock_monotonic_microseconds() - 1;
    resources.timer.on_expiry = on_timer;
    timer_start(children->loop, &resources.timer, FIRST_MEASURE_MS);
    return true;
}
