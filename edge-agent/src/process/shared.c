#include "process/shared.h"

#include "access_log/file.h"
#include "balancing/findings.h"
#include "balancing/loads.h"
#include "base/log.h"
#include "keys/signatures.h"
#include "peers/verdicts.h"

#include <errno.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static bool open_geo(const struct config *config, struct shared *shared)
{
    char reason[GEO_REASON_SIZE];
    if (!(shared->geo = geo_open(config->geoip, config->geoip_count, reason))) {
        log_error("%s", reason);
        return false;
    }
    shared->knows_countries = geo_knows_countries(shared->geo);
    shared->knows_as_numbers = geo_knows_as_numbers(shared->geo);
    return true;
}

static _Atomic uint64_t *map_count(void)
{
    void *count = mmap(NULL, sizeof(uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return count == MAP_FAILED ? NULL : count;
}

static bool share_floods(const struct config *config, const struct packet_path *packets, struct floods *floods)
{
    *floods = (struct floods){
        .plan = packet_map_memory(packets, "flood_plan", sizeof *floods->plan),
        .state = packet_map_memory(packets, "flood_state", sizeof *floods->state),
        .cores = config->cores,
        .has_xdp = packets->object,
    };
    return floods->plan && floods->state && floods_prepare(floods);
}

static bool share_demand(const struct config *config, struct shared *shared)
{
    bool has_hot_answers = shared->packets.object && config->hot_answers;
    return (shared->query_counts = query_counts_create()) &&
           (!has_hot_answers || (shared->nominations = nominations_create()));
}

static bool open_log_directory(const struct config *config, struct shared *shared)
{
    const char *path = config->access_log.directory;
    shared->log_directory = path ? log_directory_open(path, config->account.user, config->account.group) : -1;
    if (shared->log_directory >= 0 && !account_can_write(config->account, shared->log_directory)) {
        log_error("cannot use %s for the access log: user %u may not write there", path, config->account.user);
        return false;
    }
    return !path || shared->log_directory >= 0;
}

bool shared_create(const struct config *config, int store_directory, struct shared *shared)
{
    if (config->geoip_count && !open_geo(config, shared))
        return false;
    if (!open_log_directory(config, shared) || !packet_path_open(&shared->packets, config))
        return false;
    if (config->cache.memory && !(shared->cache = cache_region_create(config->cache, config->cores))) {
        log_error("cannot make the cache's memory: %s. See --cache-memory and --cache-disk", strerror(errno));
        return false;
    }
    if ((shared->counters = counters_map(COUNTERS_OF_AN_EDGE)) && (shared->journals = journals_create(config->cores)) &&
        (shared->socket_drops = map_count()) && vetter_line_open(&shared->vetter) &&
        (shared->spent = spent_open(store_directory, time(NULL))) && signatures_create() && findings_create() &&
        loads_create(config->cores) && share_floods(config, &shared->packets, &shared->floods) &&
        verdicts_create(config->name) && share_demand(config, shared))
        return true;
    log_error("cannot share memory with the children: %s", strerror(errno));
    return false;
}

static void keep_health(enum sharer sharer)
{
    if (sharer == SHARER_SERVER || sharer == SHARER_CONTROL)
        findings_stop_writing();
    else if (sharer != SHARER_PROBER)
        findings_leave();
    if (sharer == SHARER_SERVER || sharer == SHARER_CONTROL || sharer == SHARER_KEYHOLDER)
        verdicts_stop_writing();
    else if (sharer != SHARER_PROBER)
        verdicts_leave();
    if (sharer == SHARER_CONTROL)
        loads_stop_writing();
    else if (sharer != SHARER_SERVER)
        loads_leave();
}

void shared_keep(struct shared *shared, enum sharer sharer)
{
    if (sharer != SHARER_SERVER) {
        counters_unmap(shared->counters);
        spent_unmap(shared->spent);
        geo_close(shared->geo);
    }
    if (sharer != SHARER_LOGGER && shared->log_directory >= 0)
        close(shared->log_directory);
    if (sharer != SHARER_SERVER && sharer != SHARER_CONTROL && sharer != SHARER_LOGGER)
        journals_destroy(shared->journals);
    if (sharer != SHARER_SERVER && sharer != SHARER_CONTROL) {
        query_counts_unmap(shared->query_counts);
        nominations_unmap(shared->nominations);
    }
    if (sharer != SHARER_SERVER && sharer != SHARER_CACHE)
        cache_region_leave(shared->cache);
    if (sharer != SHARER_CONTROL)
        munmap((void *)shared->socket_drops, sizeof *shared->socket_drops);
    if (sharer == SHARER_SERVER || sharer == SHARER_CONTROL)
        signatures_stop_writing();
    else if (sharer != SHARER_KEYHOLDER)
        signatures_leave();
    keep_health(sharer);
    floods_keep(&shared->floods, sharer == SHARER_SERVER, sharer == SHARER_CONTROL);
    packet_path_leave(&shared->packets, sharer == SHARER_CONTROL);
    const struct vetter_line *line = &shared->vetter;
    vetter_line_leave(line, sharer == SHARER_CONTROL  ? line->control_end
                            : sharer == SHARER_VETTER ? line->vetter_end
                                                      : -1);
}
