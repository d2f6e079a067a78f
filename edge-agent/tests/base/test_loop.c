#include "../support/unit.h"
#include "base/bytes.h"
#include "base/loop.h"

#include <sys/eventfd.h>

static struct loop *loop;

struct probe {
    struct timer timer;
    struct watch watch;
    struct probe *rival;
    int calls;
    uint64_t called_at;
};

static void note_expiry(struct timer *timer)
{
    struct probe *probe = CONTAINER_OF(timer, struct probe, timer);
    probe->calls++;
    probe->called_at = loop_now(loop);
    if (probe->rival)
        timer_stop(&probe->rival->timer);
}

TEST(timers_fire_once_and_never_early)
{
    struct probe probes[50];
    uint64_t began = loop_now(loop);
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        probes[i] = (struct probe){.timer.on_expiry = note_expiry};
        timer_start(loop, &probes[i].timer, 1000);
        timer_start(loop, &probes[i].timer, 2 * i);
    }
    while (!probes[COUNT_OF(probes) - 1].calls)
        loop_turn(loop);
    for (size_t i = 0; i < COUNT_OF(probes); i++) {
        assert_int_equal(probes[i].calls, 1);
        assert_true(probes[i].called_at >= began + 2 * i);
    }
}

TEST(timer_many_laps_away_is_passed_over)
{
    struct probe near = {.timer.on_expiry = note_expiry};
    struct probe far = near;
    timer_start(loop, &far.timer, (UINT64_C(1) << 32) + 20);
    timer_start(loop, &near.timer, 50);
    while (!near.calls)
        loop_turn(loop);
    assert_true(timer_is_running(&far.timer));
    timer_stop(&far.timer);
}

TEST(timer_stopped_by_another_does_not_fire)
{
    struct probe second = {.timer.on_expiry = note_expiry};
    struct probe first = {.timer.on_expiry = note_expiry, .rival = &second};
    timer_start(loop, &first.timer, 0);
    timer_start(loop, &second.timer, 0);
    loop_turn(loop);
    assert_int_equal(first.calls, 1);
    assert_int_equal(second.calls, 0);
}

static void restart(struct timer *timer)
{
    note_expiry(timer);
    timer_start(loop, timer, 0);
}

TEST(timer_that_restarts_itself_waits_for_the_next_turn)
{
    struct probe probe = {.timer.on_expiry = restart};
    timer_start(loop, &probe.timer, 0);
    loop_turn(loop);
    loop_turn(loop);
    assert_int_equal(probe.calls, 2);
    timer_stop(&probe.timer);
}

static void close_both(struct watch *watch, uint32_t events)
{
    struct probe *probe = CONTAINER_OF(watch, struct probe, watch);
    assert_int_equal(events, EPOLLIN);
    probe->calls++;
    loop_close(loop, &probe->rival->watch);
    loop_close(loop, watch);
}

TEST(watch_closed_by_another_gets_no_event)
{
    struct probe probes[2];
    for (size_t i = 0; i < 2; i++) {
        probes[i] = (struct probe){.watch = {eventfd(1, 0), close_both}, .rival = &probes[1 - i]};
        assert_true(loop_add(loop, &probes[i].watch, EPOLLIN));
    }
    loop_turn(loop);
    assert_int_equal(probes[0].calls + probes[1].calls, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(timers_fire_once_and_never_early),
        cmocka_unit_test(timer_many_laps_away_is_passed_over),
        cmocka_unit_test(timer_stopped_by_another_does_not_fire),
        cmocka_unit_test(timer_that_restarts_itself_waits_for_the_next_turn),
        cmocka_unit_test(watch_closed_by_another_gets_no_event),
    };
    loop = loop_create();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
