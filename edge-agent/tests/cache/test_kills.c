/* Real processes fight over a small cache, check every byte that they read, and are killed wherever they happen to be.
 */
#include "../support/unit.h"
#include "cache/storage/region.h"
#include "process/sandbox.h"
#include "rig.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NAMES = 100,
    DISK = RIG_SERVERS,
    STEPS_BETWEEN_KILLS = 12,
};

struct tally {
    _Atomic uint64_t steps;
    _Atomic uint64_t whole;
};

static uint64_t roll(uint64_t *dice, uint64_t sides)
{
    ++*dice;
    return bytes_hash(bytes_of(dice, sizeof *dice), 1) % sides;
}

static void step(struct rig *rig, uint64_t *dice, struct tally *tally)
{
    struct sample sample = {.name = (uint32_t)roll(dice, NAMES), .version = (uint32_t)*dice};
    sample.zone = sample.name % 3;
    sample.length = (uint32_t)roll(dice, roll(dice, 20) ? 100 * KIB : 2 * MIB);
    uint64_t action = roll(dice, 20);
    if (action == 0) {
        struct cache_key key = rig_key(rig, sample);
        cache_remove(rig->cache, &key);
    } else if (action < 8) {
        rig_store(rig, sample);
    } else {
        tally->whole += rig_look_up(rig, &sample) == FOUND_WHOLE;
    }
    timer_start(rig->loop, &rig->wake, 0);
    rig_wait(rig);
    tally->steps++;
}

static pid_t start(struct rig *rig, size_t number, uint64_t dice, struct tally *tally)
{
    pid_t parent = getpid();
    pid_t child = fork();
    assert_true(child >= 0);
    if (child)
        return child;
    if (!die_with_parent(parent))
        _exit(EXIT_FAILURE);
    signal(SIGSEGV, SIG_DFL); /* Not cmocka's handlers, which would go on with the next test. */
    signal(SIGBUS, SIG_DFL);
    signal(SIGFPE, SIG_DFL);
    rig_take_own_loop(rig);
    if (number == DISK) {
        rig_start_disk(rig);
        for (;;)
            loop_turn(rig->loop);
    }
    rig->cache = cache_join(rig->region, number, rig->loop);
    for (;;)
        step(rig, &dice, tally);
}

static void kill_living(pid_t child)
{
    int status;
    kill(child, SIGKILL);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

TEST(killed_processes_neither_wedge_nor_mislead_the_rest)
{
    struct rig rig = {.sizes = {.memory = 4ULL * MIB, .disk = 16ULL * MIB}};
    rig_start_without_disk(&rig);
    struct tally *tally = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    uint64_t dice = 0;
    pid_t children[DISK + 1];
    for (size_t i = 0; i < COUNT_OF(children); i++)
        children[i] = start(&rig, i, roll(&dice, UINT64_MAX), tally);

    for (int kills = getenv("SELVEDGE_CONFORMANCE") ? 600 : 60; kills; kills--) {
        for (uint64_t goal = tally->steps + STEPS_BETWEEN_KILLS; tally->steps < goal; usleep(200))
            assert_int_equal(waitpid(-1, NULL, WNOHANG), 0);
        size_t victim = roll(&dice, COUNT_OF(children));
        kill_living(children[victim]);
        children[victim] = start(&rig, victim, roll(&dice, UINT64_MAX), tally);
    }
    for (size_t i = 0; i < COUNT_OF(children); i++)
        kill_living(children[i]);
    assert_true(tally->whole > tally->steps / 10);

    /* Their successors find nothing held, and the file that they leave is sound. */
    cache_leave(rig.cache);
    for (size_t i = 1; i < RIG_SERVERS; i++)
        cache_leave(cache_join(rig.region, i, rig.loop));
    rig.cache = cache_join(rig.region, 0, rig.loop);
    rig_start_disk(&rig);
    for (uint32_t name = 0; name < NAMES; name += 2) {
        struct sample sample = {.zone = name % 3, .name = name, .length = 30000};
        assert_true(rig_store(&rig, sample) && rig_has(&rig, sample));
    }
    rig_stop(&rig);
    rig_start(&rig);
    for (uint32_t name = 0; name < NAMES; name++)
        assert_int_not_equal(rig_look_up(&rig, &(struct sample){.zone = name % 3, .name = name}), FOUND_PART);
    rig_destroy(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(killed_processes_neither_wedge_nor_mislead_the_rest)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
