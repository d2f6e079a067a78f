/* One spelling for each path, so that a rule and the origin mean the same by it. */
#pragma once

#include "base/arena.h"

enum normalization {
    NORMALIZED,
    NORMALIZATION_REFUSED, /* Servers disagree on what such a path names. */
    NORMALIZATION_LACKED_ROOM,
};

/* Each is the target that was given, unless that had to change. They are never longer, and differ only in the query. */
struct normal_target {
    struct bytes for_rules;
    struct bytes for_origin; /* Its query is as it arrived, since signatures often cover that. */
};

/*
 * As in RFC 3986, 6.2.2. `merges_slashes` first makes each run of slashes and backslashes one slash. Refuses a path
 * with a broken escape, with %00, or with a dot segment that only some servers would see, as in `..%2F` and `..;`.
 */
enum normalization normalize_target(struct bytes target, bool merges_slashes, struct arena *arena,
                                    struct normal_target *normal);

/* What origins make of a normal path. Two that RFC 3986 tells apart may well be one to them. */
enum path_reading {
    READING_LITERAL,
    READING_DECODED,            /* As by nginx, WSGI and PHP: `/a%2Fb%40c` is `/a/b@c`. */
    READING_WITHOUT_PARAMETERS, /* As by servlets: `/a;v=1/b` is `/a/b`. */
    READING_COUNT,
};

/*
 * Lists each different reading of a target that was normalized with `merges_slashes`, the literal one first. They are
 * normal too, and have its query. Gives how many, or 0 without room.
 */
size_t list_readings(struct bytes target, struct arena *arena, struct bytes readings[static READING_COUNT]);
