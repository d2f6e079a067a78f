/* One request as the tail and the access log tell it. */
#pragma once

#include "rules/geo.h"
#include "stats/outcome.h"

enum {
    MAX_LINE_TEXT = 1024
};

/* All that a watch may compare: masked, concealed and cut short. It points into itself and into the outcome. */
struct line {
    const struct request_outcome *outcome;
    struct bytes client_address;
    struct bytes country;
    struct bytes path;
    struct bytes cache_status;

    struct ip_address client;
    struct geo_place place;
    uint8_t path_buffer[MAX_LINE_TEXT];
};

struct journal;

/* `privacy` counts where it is stricter than the zone's. */
void line_describe(struct line *line, const struct request_outcome *outcome, struct geo *geo,
                   enum address_privacy privacy);

/* These fail if the journal has no room. */
bool line_append_to_tail(const struct line *line, struct journal *journal, uint64_t watch_id, uint64_t skipped);
bool line_append_to_log(const struct line *line, struct journal *journal);
