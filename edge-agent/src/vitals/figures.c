#include "vitals/figures.h"

#include "base/clock.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>

static struct server_figures private_server;
static struct control_figures private_control;
static struct supervisor_figures private_supervisor;

struct server_figures *server_figures = &private_server;
struct control_figures *control_figures = &private_control;
struct supervisor_figures *supervisor_figures = &private_supervisor;

const uint64_t duration_bounds_ms[DURATION_BUCKETS] = {1, 5, 10, 25, 100, 250, 1000, 2500, 10000, 30000};

static struct server_figures **servers;
static size_t server_count;

/* A mapping for each writer, since one that had a piece of a larger one could grow it over the rest. */
static void *share(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

bool figures_create(size_t cores)
{
    if (!(servers = calloc(cores, sizeof(struct server_figures *))) ||
        !(control_figures = share(sizeof *control_figures)) ||
        !(supervisor_figures = share(sizeof *supervisor_figures)))
        return false;
    for (; server_count < cores; server_count++)
        if (!(servers[server_count] = share(sizeof *server_figures)))
            return false;
    supervisor_figures->started_at = clock_microseconds() / 1000000;
    supervisor_figures->started_at_tick = clock_monotonic_microseconds();
    return getrandom(supervisor_figures->run, VITALS_RUN_SIZE, 0) == VITALS_RUN_SIZE;
}

void figures_leave(void)
{
    for (size_t core = 0; core < server_count; core++)
        if (servers[core] != server_figures)
            munmap(servers[core], sizeof *server_figures);
    munmap(control_figures, sizeof *control_figures);
    munmap(supervisor_figures, sizeof *supervisor_figures);
    server_count = 0;
    control_figures = &private_control;
    supervisor_figures = &private_supervisor;
}

void figures_keep_for_server(size_t core)
{
    server_figures = servers[core];
    /* Those of a server that died here are closed. */
    figure_set(&server_figures->connections, 0);
    figures_leave();
}

void figures_keep_for_control(void)
{
    for (size_t core = 0; core < server_count; core++)
        mprotect(servers[core], sizeof *server_figures, PROT_READ);
    mprotect(supervisor_figures, sizeof *supervisor_figures, PROT_READ);
}

void figures_keep_for_reading(void)
{
    figures_keep_for_control();
    mprotect(control_figures, sizeof *control_figures, PROT_READ);
}

size_t figures_cores(void)
{
    return server_count;
}

void figures_sum_servers(struct server_figures *sum)
{
    *sum = (struct server_figures){0};
    for (size_t core = 0; core < server_count; core++)
        for (size_t i = 0; i < sizeof *sum / sizeof(figure); i++)
            figure_add((figure *)sum + i, ((const figure *)servers[core])[i]);
}
