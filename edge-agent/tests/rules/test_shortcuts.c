/* Nothing that saves work may change a verdict. */
#include "../support/unit.h"
#include "promises.h"
#include "rules/sieve.h"

#include <stdlib.h>

enum {
    MOST_LITERALS = 12,
    LONGEST_TEXT = 40,
};

static unsigned rounds(unsigned few)
{
    const char *conformance = getenv("SELVEDGE_CONFORMANCE");
    return conformance && strcmp(conformance, "1") == 0 ? 100 * few : few;
}

static struct census survey(void (*hold_to_promises)(struct inventor *, struct census *), unsigned count)
{
    struct census census = {0};
    unsigned seed = 1;
    while (count--) {
        uint8_t noise[1000];
        for (size_t i = 0; i < sizeof noise; i++)
            noise[i] = (uint8_t)rand_r(&seed);
        struct arena arena = arena_with_limit(SIZE_MAX);
        hold_to_promises(&(struct inventor){reader_on(bytes_of(noise, sizeof noise)), &arena}, &census);
        arena_clear(&arena);
    }
    return census;
}

TEST(a_program_gives_the_verdicts_of_its_expressions_alone)
{
    struct census census = survey(hold_program_to_promises, rounds(1000));
    const size_t counts[] = {census.refused, census.true_ones, census.ruled_out, census.waiting, census.exhausted};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        assert_in_range(counts[i], 50, SIZE_MAX);
}

TEST(a_regular_expression_finds_the_same_behind_its_sieve)
{
    struct census census = survey(hold_regex_to_promises, rounds(1000));
    assert_in_range(census.true_ones, 200, SIZE_MAX);
    assert_in_range(census.ruled_out, 200, SIZE_MAX);
}

/* `@` and the backtick differ only in the bit of case, as do a byte that marks an end and `!` or `"`. */
static struct bytes random_text(unsigned *seed, size_t length, struct arena *arena)
{
    static const char letters[] = "aaaaaaAAAbbb@`\x01\x02!\"";
    uint8_t *text = arena_allocate(arena, length);
    for (size_t i = 0; i < length; i++)
        text[i] = (uint8_t)letters[(unsigned)rand_r(seed) % (sizeof letters - 1)];
    return bytes_of(text, length);
}

static struct sieve_literal random_literal(unsigned *seed, struct bytes text, size_t shortest, struct arena *arena)
{
    struct sieve_literal literal = {.is_at_start = rand_r(seed) % 4 == 0, .is_at_end = rand_r(seed) % 4 == 0};
    size_t length = (literal.is_at_start || literal.is_at_end ? 0 : shortest) + (unsigned)rand_r(seed) % 12;
    if (length > text.length || rand_r(seed) % 3 == 0) {
        literal.text = random_text(seed, length, arena);
        return literal;
    }
    size_t starts[] = {0, text.length - length, (unsigned)rand_r(seed) % (text.length - length + 1)};
    literal.text = bytes_of(text.data + starts[(unsigned)rand_r(seed) % COUNT_OF(starts)], length);
    return literal;
}

static bool differs_only_in_the_bit_of_case(const uint8_t *place, struct bytes literal)
{
    for (size_t i = 0; i < literal.length; i++)
        if ((place[i] | 0x20) != (literal.data[i] | 0x20))
            return false;
    return true;
}

static bool holds(struct bytes text, struct sieve_literal literal)
{
    for (size_t start = 0, end = literal.text.length; end <= text.length; start++, end++)
        if ((!literal.is_at_start || !start) && (!literal.is_at_end || end == text.length) &&
            differs_only_in_the_bit_of_case(text.data + start, literal.text))
            return true;
    return false;
}

TEST(a_sieve_marks_just_the_literals_that_a_plain_search_finds)
{
    unsigned seed = 1;
    size_t found = 0;
    for (unsigned round = rounds(5000); round; round--) {
        struct arena arena = arena_with_limit(SIZE_MAX);
        struct bytes text = random_text(&seed, round % LONGEST_TEXT, &arena);
        struct sieve_literal literals[MOST_LITERALS];
        uint64_t expected = 0;
        uint32_t count = 0;
        for (unsigned tries = (unsigned)rand_r(&seed) % MOST_LITERALS; tries; tries--) {
            literals[count] = random_literal(&seed, text, round % 11, &arena);
            literals[count].mark = count;
            if (sieve_takes(literals[count])) {
                expected |= (uint64_t)holds(text, literals[count]) << count;
                count++;
            }
        }
        uint64_t marks = 0;
        if (sieve_scan(sieve_create(literals, count, &arena), text, &marks)) {
            assert_int_equal(marks, expected);
            found += (size_t)__builtin_popcountll(marks);
        }
        arena_clear(&arena);
    }
    assert_in_range(found, 5000, SIZE_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_gives_the_verdicts_of_its_expressions_alone),
        cmocka_unit_test(a_regular_expression_finds_the_same_behind_its_sieve),
        cmocka_unit_test(a_sieve_marks_just_the_literals_that_a_plain_search_finds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
