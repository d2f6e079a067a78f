/* The memory in which XDP, the servers and control meet over floods. */
#pragma once

#include "cookies.h"

#define NANOSECONDS_PER_SECOND 1000000000U

enum {
    FLOOD_NAME_KEYS = 256,
    FLOOD_ZONE_LINES = 1 << 16,
    FLOOD_ZONES_PER_LINE = 8,
    FLOOD_ZONE_MARK = 0xff, /* The bits of an entry of `zones` that are control's own. */
    FLOOD_SOURCE_METERS = 1 << 17,
    FLOOD_ZONE_METERS = 1 << 16,
    FLOOD_REAL_NAME_SLOTS = 1 << 19,
    FLOOD_SUSPECTS = 256,
    FLOOD_SUSPECT_PLACES = 4, /* How many slots in a row a suspect may lie in. */
    FLOOD_TALLIES = 256,
};

/* As Flood.Kind in the contract. */
enum flood_kind {
    FLOOD_RANDOM_NAMES,
    FLOOD_REAL_NAMES,
    FLOOD_STRAY,
};

enum flood_path {
    FLOOD_IN_XDP,
    FLOOD_AT_SOCKET,
    FLOOD_PATHS,
};

/* In nanoseconds. With no interval there is no limit. */
struct flood_rate {
    uint32_t interval;
    uint32_t burst;
};

struct flood_limits {
    struct flood_rate responses;
    struct flood_rate zone;
    struct flood_rate share;     /* What a zone may send to the sockets, whatever else goes on. */
    struct flood_rate threshold; /* What it may send besides, while the pool lasts. */
    struct flood_rate pool;      /* What all zones together may send beyond their shares. */
    struct flood_rate proven;    /* What one prefix with cookies may send to a zone, apart from all those. */
    uint32_t slip;
};

/* Only control writes this. */
struct flood_plan {
    /* The hash of each served zone's name, since XDP cannot read the store. Empty without XDP. */
    uint64_t zones[FLOOD_ZONE_LINES][FLOOD_ZONES_PER_LINE];
    uint64_t longest_zone_name;          /* Ever listed. It spares XDP a look-up for each label of a long name. */
    uint64_t name_keys[FLOOD_NAME_KEYS]; /* Random, so that nobody can aim at another's meter. */
    uint64_t source_key;
    uint64_t boot_time; /* What to add to the monotonic clock for nanoseconds since 1970. */
    struct cookie_secret cookie_secrets[COOKIE_SECRETS];
    struct flood_limits limits;
};

/* A zone and a kind that went beyond their share. The counts only grow, from one occupant to the next. */
struct flood_suspect {
    _Alignas(64) uint64_t key; /* 0 in a free slot. Either path takes a slot, and control frees it. */
    uint64_t beyond_share[FLOOD_PATHS];
    uint64_t turned_away;
    uint32_t is_mitigated; /* Set by control. */
};

/* One for each CPU or server, so that they share no cache line. */
struct flood_tally {
    _Alignas(64) uint64_t truncated;
    uint64_t unslipped; /* Dropped by the limit on responses. */
    uint64_t shed;
};

/* All write this, without locks. Whatever it holds, the worst that follows is a wrong verdict. */
struct flood_state {
    struct flood_suspect suspects[FLOOD_SUSPECTS];
    struct flood_tally tallies[FLOOD_TALLIES];
    uint64_t source_meters[FLOOD_SOURCE_METERS];
    uint64_t zone_meters[FLOOD_ZONE_METERS];
    uint32_t real_names[FLOOD_REAL_NAME_SLOTS]; /* Part of the hash of names that the servers found to exist. */
    uint64_t pools[FLOOD_PATHS];
};
