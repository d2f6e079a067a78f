#include "process/cast.h"

#include "base/log.h"
#include "handover/estate.h"
#include "process/cache_role.h"
#include "process/logger_role.h"
#include "process/roles.h"
#include "vitals/crash_log.h"

#include <sys/wait.h>

static int preparer(struct stage *stage, size_t core)
{
    (void)core;
    return run_preparer(stage->config);
}

static int checker(struct stage *stage, size_t core)
{
    (void)core;
    return run_checker(stage->config);
}

static int control(struct stage *stage, size_t core)
{
    (void)core;
    return run_control(stage->config, stage->sockets.control, &stage->shared.seats.pins, &stage->shared);
}

static int vetter(struct stage *stage, size_t core)
{
    (void)core;
    return run_vetter(stage->config, &stage->shared.vetter);
}

static int cache(struct stage *stage, size_t core)
{
    (void)core;
    return run_cache(stage->config, stage->shared.cache);
}

static int prober(struct stage *stage, size_t core)
{
    (void)core;
    return run_prober(stage->config, stage->roots, seats_prober_pin(&stage->shared.seats));
}

static int logger(struct stage *stage, size_t core)
{
    (void)core;
    return run_logger(stage->config, &stage->shared);
}

static int exporter(struct stage *stage, size_t core)
{
    (void)core;
    return run_exporter(stage->config, stage->sockets.metrics);
}

static int server(struct stage *stage, size_t core)
{
    return run_server(stage->config, core, &stage->sockets.servers[core], stage->roots, &stage->shared,
                      seats_server_pin(&stage->shared.seats, core));
}

static int keyholder(struct stage *stage, size_t core)
{
    return run_keyholder(stage->config, core, stage->sockets.servers[core].line.keyholder_end);
}

static bool has_cache_file(const struct config *config)
{
    return config->cache.disk;
}

static bool has_access_log(const struct config *config)
{
    return config->access_log.directory;
}

static bool has_metrics(const struct config *config)
{
    return config->metrics.any.sa_family;
}

const struct part cast[ROLE_COUNT] = {
    [ROLE_PREPARER] = {"preparer", SHARER_NONE, .run = preparer},
    [ROLE_CHECKER] = {"checker", SHARER_NONE, .run = checker},
    [ROLE_CONTROL] = {"control", SHARER_CONTROL, .run = control},
    [ROLE_VETTER] = {"vetter", SHARER_VETTER, .run = vetter},
    [ROLE_CACHE] = {"cache", SHARER_CACHE, .run = cache, .is_needed = has_cache_file},
    [ROLE_PROBER] = {"prober", SHARER_PROBER, .run = prober},
    [ROLE_LOGGER] = {"logger", SHARER_LOGGER, .run = logger, .is_needed = has_access_log},
    [ROLE_EXPORTER] = {"exporter", SHARER_EXPORTER, .run = exporter, .is_needed = has_metrics},
    [ROLE_SERVER] = {"server", SHARER_SERVER, .run = server, .is_per_core = true},
    [ROLE_KEYHOLDER] = {"keyholder", SHARER_KEYHOLDER, .run = keyholder, .is_per_core = true},
};

static void keep_vitals(enum role role, size_t core)
{
    if (role == ROLE_SERVER)
        figures_keep_for_server(core);
    else if (role == ROLE_CONTROL)
        figures_keep_for_control();
    else if (role == ROLE_EXPORTER)
        figures_keep_for_reading();
    else
        figures_leave();
    crash_log_keep(role == ROLE_CONTROL);
}

void cast_enter(struct stage *stage, enum role role, size_t core)
{
    estate_keep(cast[role].sharer, core);
    sockets_keep(stage->config, &stage->sockets, cast[role].sharer, core);
    shared_keep(&stage->shared, cast[role].sharer);
    keep_vitals(role, core);
}

void cast_note_end(struct stage *stage, enum role role, const char *name, pid_t pid, int status)
{
    (void)stage;
    if (WIFSIGNALED(status))
        log_error("%s (pid %d) died: %s", name, pid, strsignal(WTERMSIG(status)));
    else if (role >= ROLE_CONTROL)
        log_error("%s (pid %d) exited with status %d", name, pid, WEXITSTATUS(status));
}
