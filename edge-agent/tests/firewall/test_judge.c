#include "../support/sample.h"
#include "../support/unit.h"
#include "judging_laws.h"
#include "sample_trial.h"

TEST(pausing_for_a_body_and_passing_over_rules_change_no_verdict)
{
    unsigned seen = 0;
    for (uint64_t seed = 0; seed < 400; seed++) {
        struct arena arena = arena_with_limit(1 << 20);
        assert_true(require_judging_laws(sample_trial(seed, &arena), &seen));
        arena_clear(&arena);
    }
    assert_int_equal(seen, 1U << RULING_PASS | 1U << RULING_BLOCK | 1U << RULING_CHALLENGE | 1U << RULING_WANTS_BODY);
}

TEST(an_entry_with_any_byte_changed_is_refused_with_a_reason_or_can_be_judged)
{
    struct arena arena = arena_with_limit(1 << 20);
    Selvedge__Trial *trial = sample_trial(3, &arena);
    ProtobufCBinaryData entry = trial->entries[0]->value;
    size_t refused = 0;
    for (size_t i = 0; i < entry.len; i++) {
        entry.data[i] ^= 1;
        refused += !require_judging_laws(trial, &(unsigned){0});
        entry.data[i] ^= 1;
    }
    assert_in_range(refused, 100, entry.len - 20);
    arena_clear(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pausing_for_a_body_and_passing_over_rules_change_no_verdict),
        cmocka_unit_test(an_entry_with_any_byte_changed_is_refused_with_a_reason_or_can_be_judged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
