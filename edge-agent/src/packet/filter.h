/* Control's part in the filter: it keeps the maps as the store has them. Without XDP all of this does nothing. */
#pragma once

#include "bpf/layout.h"
#include "packet/lists.h"
#include "packet/path.h"
#include "proto/edge.pb-c.h"
#include "store/store.h"

struct filter {
    const struct packet_path *path;
    struct store *store;
    struct loop *loop;
    struct filter_settings *settings; /* NULL without XDP. */
    struct lists lists;
    int hits;
    bool was_off; /* By the operator's switch, when it last caught up. */
    struct timer retry;
    char fault[128]; /* Empty unless the maps lag behind the store. */
};

/* Brings the maps, which may be an earlier control's, to what the store holds. Fails with errno set. */
bool filter_start(struct filter *filter, const struct packet_path *path, struct store *store, struct loop *loop);

/*
 * Once an update is committed. A delta costs about a system call for each range that it names. After a failure `fault`
 * says why, and the filter goes on trying by itself.
 */
bool filter_follow(struct filter *filter, const Selvedge__Update *update);

static inline const struct filter_rules *filter_rules_in_force(const struct filter *filter)
{
    return &filter->settings->rules[filter->settings->in_force & 1];
}
