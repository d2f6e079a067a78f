/* What the supervisor makes before it forks, so that it outlives any child. Each child keeps only what it needs. */
#pragma once

#include "challenge/spent.h"
#include "control/vetter.h"
#include "dns/counts.h"
#include "firewall/counters.h"
#include "floods/floods.h"
#include "handover/seats.h"
#include "hot/nominations.h"
#include "packet/path.h"
#include "process/config.h"
#include "process/sharer.h"
#include "rules/geo.h"
#include "stats/journal.h"

struct shared {
    struct counters *counters;      /* The servers'. */
    struct spent_set *spent;        /* The servers'. */
    struct journals *journals;      /* Only in children. A server has its own, the logger this edge's, control all. */
    int log_directory;              /* The logger's. -1 without `--access-log`. */
    struct geo *geo;                /* The servers'. NULL without `--geoip`. */
    _Atomic uint64_t *socket_drops; /* The supervisor counts, and control reports. */
    struct seats seats;
    struct floods floods;
    struct query_counts *query_counts;
    struct nominations *nominations; /* NULL if there are no hot answers. */
    struct cache_region *cache;      /* The servers', and the cache's own process's. May be NULL. */
    bool knows_countries;
    bool knows_as_numbers;
    struct vetter_line vetter;
    struct packet_path packets; /* Only control keeps the maps. */
};

/* `store_directory` is open. Logs why it fails. */
bool shared_create(const struct config *config, int store_directory, struct shared *shared);

/* In a child, before anything else runs there. */
void shared_keep(struct shared *shared, enum sharer sharer);
