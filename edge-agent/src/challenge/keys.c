#include "challenge/keys.h"

#include "store/challenge.h"

enum {
    RETRY_MS = 2000
};

static struct {
    struct loop *loop;
    struct store *store;
    uint64_t generation; /* Of the store, when `source` was read. */
    struct digest source;
    struct challenge_keys keys;
    struct token_key token_keys[TOKEN_DAYS];

    bool is_fetching;
    uint64_t retry_at;
    struct key_call call;
    struct timer answered;
    struct challenge_keys answer;
    struct list waiting;
} held;

void held_keys_check(const struct store_view *view)
{
    if (store_view_generation(view) == held.generation)
        return;
    held.generation = store_view_generation(view);
    held.source = store_read_challenge_keys(view).hash;
    held.retry_at = 0;
}

static void take_answer(void)
{
    held.keys = held.answer;
    for (size_t i = 0; i < TOKEN_DAYS; i++) {
        token_key_clear(&held.token_keys[i]);
        if (i < held.keys.count)
            token_key_make(held.keys.token_moduli[i], &held.token_keys[i]);
    }
}

static void on_answer(struct timer *timer)
{
    (void)timer;
    key_call_end(&held.call);
    held.is_fetching = false;
    /* The keyholder may have seen a later store than this server has. */
    const struct store_view *view = store_view_begin(held.store);
    if (view) {
        held_keys_check(view);
        store_view_end(held.store);
    }
    if (held.call.output.length == sizeof held.answer)
        take_answer();
    else
        held.retry_at = loop_now(held.loop) + RETRY_MS;
    for (struct list *link; (link = list_take_first(&held.waiting));)
        timer_start(held.loop, CONTAINER_OF(link, struct challenge_visit, waiting)->wake, 0);
}

void held_keys_start(struct loop *loop, struct store *store)
{
    held.loop = loop;
    held.store = store;
    held.answered.on_expiry = on_answer;
    list_init(&held.waiting);
}

static void fetch(void)
{
    held.call = (struct key_call){
        .request = {KEY_LIST_CHALLENGE_KEYS, platform_scope_id, platform_scope_id, BYTES("")},
        .output = writer_on(&held.answer, sizeof held.answer),
        .wake = &held.answered,
    };
    held.is_fetching = key_call_begin(&held.call);
}

bool held_keys_are_coming(uint64_t today)
{
    if (digest_equal(held.keys.source, held.source) && held.keys.today == today)
        return false;
    if (!held.is_fetching && loop_now(held.loop) >= held.retry_at)
        fetch();
    /* Yesterday's list has today's keys too, so midnight delays nobody. */
    return held.is_fetching && !held_day_key(today);
}

void held_keys_await(struct challenge_visit *visit)
{
    list_remove(&visit->waiting);
    list_append(&held.waiting, &visit->waiting);
}

/* Beyond every count, for a day after tomorrow and for keys that have been replaced. */
static uint64_t index_of(uint64_t day)
{
    return digest_equal(held.keys.source, held.source) ? held.keys.today + 1 - day : UINT64_MAX;
}

const struct secret *held_day_key(uint64_t day)
{
    uint64_t index = index_of(day);
    return index < held.keys.count ? &held.keys.days[index] : NULL;
}

const struct token_key *held_token_key(uint64_t day)
{
    uint64_t index = index_of(day);
    return index < TOKEN_DAYS && held.token_keys[index].verifier ? &held.token_keys[index] : NULL;
}
