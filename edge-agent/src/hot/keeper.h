/* Control's choice of the hot answers: it takes in what is asked, keeps what is used, and collects the hits. */
#pragma once

#include "base/loop.h"
#include "dns/counts.h"
#include "hot/making.h"

enum {
    HOT_TURN_MS = 60,
    HOT_TURNS_PER_SWEEP = 320, /* A sweep visits every answer, and must take well under a lease. */
};

struct hot_keeper {
    struct hot_table table;
    struct store *store;
    const struct floods *floods;
    struct nominations *nominations;
    struct query_counts *counts;

    /* The rest starts as zero. */
    struct tenure *tenures; /* One for each place. */
    uint32_t *holdings;     /* How many places each family has. */
    uint32_t answer_count;
    size_t turns;
    uint64_t verdicts_revision; /* Of the peers' verdicts that the answers follow. */
    struct loop *loop;
    struct timer next_turn;
};

/* Empties the table, which may be of another store. These two fail with errno set. */
bool hot_keeper_open(struct hot_keeper *keeper);

/* Opens, and takes turns for the life of the process. */
bool hot_keeper_start(struct hot_keeper *keeper, struct loop *loop);

/* Considers the nominations, and sweeps a few sets. Not during an update, since it answers from the last commit. */
void hot_keeper_turn(struct hot_keeper *keeper, struct hot_moment now);

/* Brings the zones' counts up to date. */
void hot_keeper_collect_hits(struct hot_keeper *keeper);
