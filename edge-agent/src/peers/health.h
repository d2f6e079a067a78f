/* The health endpoint's terms, for both sides. */
#pragma once

#include "base/bytes.h"

#define HEALTH_PATH "/cdn-cgi/health"

enum edge_health {
    HEALTH_HEALTHY,
    HEALTH_DRAINING,
    HEALTH_FILLING,

    /* What a probe may find besides. */
    HEALTH_BROKEN,
    HEALTH_UNDECIDED,
};

/* The body of the response, for the first three. */
struct bytes health_text(enum edge_health health);

/* Judges the start of a response. It is undecided only while more may come. */
enum edge_health health_of_response(struct bytes response, bool is_all);
