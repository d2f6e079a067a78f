#include "http/pacer.h"

#include "base/clock.h"
#include "http/screening_host.h"

enum {
    UNPACED_WORK = 4000,               /* In microseconds. An ordinary page needs less, and so never waits. */
    FEWEST_BYTES_PER_MICROSECOND = 10, /* Of the slowest encoder. */
    PAUSE_MS = 50,
};

struct account {
    uint8_t id[STORE_ID_SIZE];
};

/* The complement of a random UUID has another version, so it is no organization's id. */
static struct account account_of(const struct exchange *exchange)
{
    struct account account;
    for (size_t i = 0; i < STORE_ID_SIZE; i++)
        account.id[i] = (uint8_t)~exchange->route.organization_id[i];
    return account;
}

bool pacer_share_is_used_up(const struct exchange *exchange)
{
    struct account account = account_of(exchange);
    return work_share_is_used_up(&exchange->proxy->work_shares, account.id, turn_time(exchange));
}

static void charge(struct pacer *self, uint64_t work)
{
    self->spent += work;
    self->uncharged += work;
    if (self->uncharged < COSTLY_WORK)
        return;
    struct account account = account_of(self->exchange);
    work_shares_charge(&self->exchange->proxy->work_shares, account.id, self->uncharged, turn_time(self->exchange));
    self->uncharged = 0;
}

static void on_pause_over(struct timer *timer)
{
    struct exchange *exchange = CONTAINER_OF(timer, struct pacer, pause)->exchange;
    timer_start(exchange->proxy->loop, exchange->fetch.wake, 0);
}

static enum http_event next(struct body_stage *stage, size_t room, struct bytes *data)
{
    struct pacer *self = CONTAINER_OF(stage, struct pacer, stage);
    if (room && self->spent >= UNPACED_WORK && pacer_share_is_used_up(self->exchange)) {
        if (!timer_is_running(&self->pause))
            timer_start(self->exchange->proxy->loop, &self->pause, PAUSE_MS);
        return body_stage_pull(stage, 0, data);
    }
    size_t worked = stage->flow->worked;
    uint64_t began = clock_microseconds();
    enum http_event event = body_stage_pull(stage, room, data);
    /* The clock runs on for other processes, so the bytes bound what it may say. */
    uint64_t timed = clock_microseconds() - began;
    uint64_t counted = (stage->flow->worked - worked) / FEWEST_BYTES_PER_MICROSECOND;
    charge(self, timed < counted ? timed : counted);
    return event;
}

static void release(struct body_stage *stage)
{
    timer_stop(&CONTAINER_OF(stage, struct pacer, stage)->pause);
}

void pacer_join(struct pacer *pacer, struct exchange *exchange)
{
    *pacer = (struct pacer){
        .stage = {.next = next, .release = release}, .exchange = exchange, .pause.on_expiry = on_pause_over};
    body_flow_add(&exchange->flow, &pacer->stage);
}
