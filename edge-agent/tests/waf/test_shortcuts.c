/* Seeded properties: nothing that makes the engine fast changes a verdict. */
#include "../support/unit.h"
#include "promises.h"

#include <stdlib.h>

typedef void trial(struct invention *invention, struct tally *tally);

static struct tally repeat(trial *try_one, unsigned count)
{
    struct tally tally = {0};
    count *= getenv("SELVEDGE_CONFORMANCE") ? 10 : 1;
    for (unsigned seed = 0; seed < count; seed++) {
        uint8_t choices[2048];
        fill_with_noise(choices, sizeof choices, seed);
        struct arena arena = arena_with_limit(SIZE_MAX);
        try_one(&(struct invention){.choices = reader_on(bytes_of(choices, sizeof choices)), .arena = &arena}, &tally);
        arena_clear(&arena);
    }
    return tally;
}

static void try_comparison(struct invention *invention, struct tally *tally)
{
    hold_comparison_to_promises(invention, tally);
    hold_transformations_to_promises(invention);
}

static void try_set(struct invention *invention, struct tally *tally)
{
    hold_set_to_promises(invention, pack_set(invent_set(invention), invention->arena), tally);
}

TEST(comparisons_agree_with_plain_ones_and_the_prefilter_loses_no_match)
{
    struct tally tally = repeat(try_comparison, 1500);
    assert_true(tally.matched > tally.tried / 4);
    assert_true(tally.ruled_out > tally.tried / 8);
}

TEST(a_set_gives_the_same_verdicts_with_and_without_the_sieve)
{
    struct tally tally = repeat(try_set, 600);
    assert_true(tally.tried > 2000 && tally.matched > tally.tried / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(comparisons_agree_with_plain_ones_and_the_prefilter_loses_no_match),
        cmocka_unit_test(a_set_gives_the_same_verdicts_with_and_without_the_sieve),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
