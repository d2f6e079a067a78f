#include "hot/keeper.h"

#include "hot/epochs.h"
#include "peers/verdicts.h"

#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

enum {
    /* An answer starts so, and a hit takes it back to 0. The next sweep removes it, and until then it may give way. */
    UNUSED_SWEEPS = 2
};

struct tenure {
    uint8_t zone_id[STORE_ID_SIZE];
    uint8_t rank;
    uint8_t idle_sweeps;
};

/* How strongly a place is held. */
enum hold {
    VACANT,
    LOOSE_UNUSED,
    LOOSE_IN_USE,
    FIRM_UNUSED,
    FIRM_BEYOND_SHARE, /* Its zone has more places than the one that wants this. */
    FIRM_IN_USE,
};

struct turn {
    struct hot_keeper *keeper;
    struct hot_moment now;
    const struct store_view *view; /* Begun on first need, so that an idle edge leaves the store alone. */
};

static struct tenure *tenure_at(const struct hot_keeper *keeper, struct hot_place place)
{
    return &keeper->tenures[place.set * HOT_WAYS + place.way];
}

static void collect_hits(struct hot_keeper *keeper, struct hot_place place)
{
    uint64_t hits = hot_table_take_hits(&keeper->table, place);
    if (!hits)
        return;
    struct tenure *tenure = tenure_at(keeper, place);
    tenure->idle_sweeps = 0;
    query_counts_add(keeper->counts, tenure->zone_id, QUERY_BY_XDP, hits);
}

static void vacate(struct hot_keeper *keeper, struct hot_place place)
{
    const struct hot_answer *answer = hot_table_read(&keeper->table, place);
    if (answer) {
        keeper->holdings[answer->family]--;
        keeper->answer_count--;
        hot_table_erase(&keeper->table, place);
    }
    collect_hits(keeper, place);
}

static void occupy(struct hot_keeper *keeper, struct hot_place place, const struct hot_draft *draft,
                   uint8_t idle_sweeps)
{
    vacate(keeper, place);
    struct tenure *tenure = tenure_at(keeper, place);
    *tenure = (struct tenure){.rank = draft->rank, .idle_sweeps = idle_sweeps};
    memcpy(tenure->zone_id, draft->zone_id, STORE_ID_SIZE);
    keeper->holdings[draft->answer.family]++;
    keeper->answer_count++;
    hot_table_write(&keeper->table, place, &draft->answer);
}

static enum hold hold_against(struct hot_keeper *keeper, struct hot_place place, uint16_t family)
{
    const struct hot_answer *answer = hot_table_read(&keeper->table, place);
    if (!answer)
        return VACANT;
    collect_hits(keeper, place);
    const struct tenure *tenure = tenure_at(keeper, place);
    bool is_used = tenure->idle_sweeps < UNUSED_SWEEPS;
    if (tenure->rank == HOT_LOOSE)
        return is_used ? LOOSE_IN_USE : LOOSE_UNUSED;
    if (!is_used)
        return FIRM_UNUSED;
    return keeper->holdings[answer->family] > keeper->holdings[family] + 1 ? FIRM_BEYOND_SHARE : FIRM_IN_USE;
}

/* The way that is held least, if the draft may have it, and otherwise HOT_WAYS. */
static size_t choose_way(struct hot_keeper *keeper, size_t set, const struct hot_draft *draft)
{
    enum hold weakest = draft->rank == HOT_FIRM ? FIRM_IN_USE : LOOSE_IN_USE;
    size_t chosen = HOT_WAYS;
    size_t way = hot_answer_is_large(&draft->answer) ? HOT_LARGE_WAY : 0;
    for (; way < HOT_WAYS && weakest != VACANT; way++) {
        enum hold hold = hold_against(keeper, (struct hot_place){set, way}, draft->answer.family);
        if (hold < weakest) {
            weakest = hold;
            chosen = way;
        }
    }
    return chosen;
}

/* `place` is as from hot_table_find. An answer that is there already is replaced, or removed if it cannot be made. */
static void renew(struct turn *turn, const struct hot_question *question, struct hot_place place)
{
    struct hot_keeper *keeper = turn->keeper;
    if (!turn->view)
        turn->view = store_view_begin(keeper->store);
    struct hot_draft draft;
    bool is_made = turn->view && hot_make(turn->view, keeper->table.plan, keeper->floods, question, turn->now, &draft);
    uint8_t idle_sweeps = UNUSED_SWEEPS;
    if (place.way < HOT_WAYS) {
        vacate(keeper, place);
        idle_sweeps = tenure_at(keeper, place)->idle_sweeps;
    }
    if (is_made && (place.way = choose_way(keeper, place.set, &draft)) < HOT_WAYS)
        occupy(keeper, place, &draft, idle_sweeps);
}

/* A current answer is nominated by the queries that XDP cannot take, such as those of an interface without it. */
static void consider(void *context, const struct hot_question *question)
{
    struct turn *turn = context;
    const struct hot_table *table = &turn->keeper->table;
    struct hot_place place = hot_table_find(table, question);
    const struct hot_answer *answer = hot_table_read(table, place);
    if (!answer || !hot_is_current(table->plan, answer, turn->now.nanoseconds))
        renew(turn, question, place);
}

static void sweep(struct turn *turn, size_t set)
{
    struct hot_keeper *keeper = turn->keeper;
    /* All age before any is renewed, since that may move it to a way that is still to come. */
    for (struct hot_place place = {set, 0}; place.way < HOT_WAYS; place.way++) {
        if (!hot_table_read(&keeper->table, place))
            continue;
        collect_hits(keeper, place);
        if (++tenure_at(keeper, place)->idle_sweeps > UNUSED_SWEEPS)
            vacate(keeper, place);
    }
    for (struct hot_place place = {set, 0}; place.way < HOT_WAYS; place.way++) {
        const struct hot_answer *answer = hot_table_read(&keeper->table, place);
        if (!answer)
            continue;
        struct hot_question question = hot_question_of(answer);
        renew(turn, &question, place);
    }
}

static void follow_verdicts(struct hot_keeper *keeper)
{
    uint64_t revision = verdicts_revision();
    if (revision != keeper->verdicts_revision)
        hot_end_all(keeper->table.plan);
    keeper->verdicts_revision = revision;
}

void hot_keeper_turn(struct hot_keeper *keeper, struct hot_moment now)
{
    follow_verdicts(keeper);
    struct turn turn = {keeper, now, NULL};
    size_t sets = keeper->table.set_count;
    size_t step = keeper->turns++ % HOT_TURNS_PER_SWEEP;
    for (size_t set = step * sets / HOT_TURNS_PER_SWEEP; set < (step + 1) * sets / HOT_TURNS_PER_SWEEP; set++)
        sweep(&turn, set);
    nominations_take(keeper->nominations, consider, &turn);
    if (turn.view)
        store_view_end(keeper->store);
}

void hot_keeper_collect_hits(struct hot_keeper *keeper)
{
    for (struct hot_place place = {0}; place.set < keeper->table.set_count; place.set++)
        for (place.way = 0; place.way < HOT_WAYS; place.way++)
            collect_hits(keeper, place);
}

bool hot_keeper_open(struct hot_keeper *keeper)
{
    uint64_t seed;
    if (getrandom(&seed, sizeof seed, 0) != sizeof seed ||
        !(keeper->tenures = calloc(keeper->table.set_count * HOT_WAYS, sizeof *keeper->tenures)) ||
        !(keeper->holdings = calloc(HOT_FAMILIES, sizeof *keeper->holdings)))
        return false;
    hot_table_reset(&keeper->table, seed);
    /* Whose these hits are went with the control before this one. */
    for (struct hot_place place = {0}; place.set < keeper->table.set_count; place.set++)
        for (place.way = 0; place.way < HOT_WAYS; place.way++)
            query_counts_add(keeper->counts, NULL, QUERY_BY_XDP, hot_table_take_hits(&keeper->table, place));
    return true;
}

static void on_next_turn(struct timer *timer)
{
    struct hot_keeper *keeper = CONTAINER_OF(timer, struct hot_keeper, next_turn);
    hot_keeper_turn(keeper, (struct hot_moment){floods_now(), (uint64_t)time(NULL)});
    timer_start(keeper->loop, timer, HOT_TURN_MS);
}

bool hot_keeper_start(struct hot_keeper *keeper, struct loop *loop)
{
    keeper->loop = loop;
    keeper->next_turn.on_expiry = on_next_turn;
    timer_start(loop, &keeper->next_turn, HOT_TURN_MS);
    return hot_keeper_open(keeper);
}
