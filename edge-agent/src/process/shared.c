#include "process/shared.h"

#include "access_log/file.h"
#include "balancing/findings.h"
#include "balancing/loads.h"
#include "base/log.h"
#include "handover/estate.h"
#include "keys/signatures.h"
#include "peers/verdicts.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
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

/* The folder is locked, and a successor that names the same one shares the lock. */
static const char *label_of_folder(const char *path, char label[static HANDOVER_TEXT_SIZE])
{
    struct stat status = {0};
    stat(path, &status);
    snprintf(label, HANDOVER_TEXT_SIZE, "access log %ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    return label;
}

static bool open_log_directory(const struct config *config, struct shared *shared)
{
    const char *path = config->access_log.directory;
    char label[HANDOVER_TEXT_SIZE];
    shared->log_directory = -1;
    if (!path)
        return true;
    if ((shared->log_directory = estate_claim(label_of_folder(path, label), NULL)) < 0)
        shared->log_directory = log_directory_open(path, config->account.user, config->account.group);
    if (!estate_hold(label_of_folder(path, label), shared->log_directory, SHARER_LOGGER, 0))
        return false;
    if (account_can_write(config->account, shared->log_directory))
        return true;
    log_error("cannot use %s for the access log: user %u may not write there", path, config->account.user);
    return false;
}

static bool share_spent(int store_directory, struct shared *shared)
{
    bool is_new;
    shared->spent = estate_map("spent tokens", sizeof *shared->spent, &is_new, NULL);
    return shared->spent && (!is_new || spent_load(shared->spent, store_directory, time(NULL)));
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
    if ((shared->counters = counters_map(COUNTERS_OF_AN_EDGE)) && seats_take(&shared->seats, config->cores) &&
        (shared->socket_drops = map_count()) && vetter_line_open(&shared->vetter) &&
        share_spent(store_directory, shared) && signatures_create() && findings_create() &&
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
        munmap(shared->spent, sizeof *shared->spent);
        geo_close(shared->geo);
    }
    if (!(shared->journals = seats_keep_journals(&shared->seats, sharer == SHARER_CONTROL)))
        _exit(EXIT_FAILURE);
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
