#include "rules/regex.h"

#include "rules/sieve.h"

#include <stdio.h>

enum {
    LEAST_MEMORY = 64 * 1024,
    MEMORY_FOR_A_BYTE = 128,
    MOST_PRODUCTS = 16, /* RE2 multiplies classes and repetitions out to no more literals than this. */
    MOST_LITERALS = 512,
    SEARCH_COST = 100,
    STEP_COST = 5, /* For a byte and an instruction, once RE2 has given up on its automaton. */
};

/* Upper bounds, from a glance at the source, on the work that RE2 does without its showing in the program's size. */
struct survey {
    bool has_unicode_class; /* Each takes as long to parse as a hundred instructions take to compile. */
    size_t repetitions;     /* They are written out even where the result is thrown away, as in `(a{999}){0}`. */
    size_t literals;        /* Choosing among them takes quadratic time. */
};

static size_t largest_count(struct bytes text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length && count <= REGEX_MAX_SIZE; i++) {
        uint8_t digit = (uint8_t)(text.data[i] - '0');
        if (digit < 10)
            count = 10 * count + digit;
        else if (text.data[i] != ',')
            return text.data[i] == '}' ? count : 0;
        else if (i + 1 < text.length && text.data[i + 1] != '}')
            count = 0;
    }
    return 0; /* RE2 refuses it. */
}

static struct survey survey(struct bytes source)
{
    struct survey found = {0};
    size_t branches = 1;
    size_t multipliers = 0;
    for (size_t i = 0; i < source.length; i++) {
        uint8_t byte = source.data[i];
        if (byte == '\\' && ++i < source.length) {
            found.has_unicode_class |= ascii_lower(source.data[i]) == 'p';
            multipliers += source.data[i] == 'x' || (uint8_t)(source.data[i] - '0') < 10;
            continue;
        }
        if (byte == '{')
            found.repetitions += largest_count(bytes_after(source, i + 1));
        branches += byte == '|';
        multipliers += byte == '[' || byte == '{' || byte >= 0x80;
    }
    found.literals = branches + MOST_PRODUCTS * (multipliers < branches ? multipliers : branches);
    return found;
}

static bool find_literals(struct regex *regex, struct arena *arena)
{
    struct bytes found[PATTERN_MAX_LITERALS];
    struct sieve_literal sought[PATTERN_MAX_LITERALS];
    size_t count = pattern_literals(regex->pattern, SIEVE_SHORTEST, found);
    if (!count)
        return true;
    for (size_t i = 0; i < count; i++)
        sought[i] = (struct sieve_literal){.text = found[i]};
    regex->literals = (const void *)arena_copy(arena, bytes_of(found, count * sizeof *found)).data;
    regex->literal_count = count;
    regex->sieve = sieve_create(sought, count, arena);
    return regex->literals && regex->sieve;
}

static bool fail(char reason[static PATTERN_REASON_SIZE], const char *why)
{
    snprintf(reason, PATTERN_REASON_SIZE, "%s", why);
    return false;
}

bool regex_compile(struct regex *regex, struct bytes source, bool captures, struct arena *arena,
                   char reason[static PATTERN_REASON_SIZE])
{
    *regex = (struct regex){.memory = LEAST_MEMORY + MEMORY_FOR_A_BYTE * source.length};
    if (source.length > REGEX_MAX_LENGTH)
        return fail(reason, "it is longer than 4,096 bytes");
    struct survey found = survey(source);
    if (found.has_unicode_class)
        return fail(reason, "it matches bytes, so it cannot have a Unicode class such as \\pL");
    if (found.repetitions > REGEX_MAX_SIZE)
        return fail(reason, "its counted repetitions come to more than 2,000");
    struct pattern_options options = {.captures = captures, .memory = regex->memory};
    if (!(regex->pattern = pattern_compile(source, options, reason)))
        return false;
    regex->instructions = pattern_size(regex->pattern);
    if (regex->instructions > REGEX_MAX_SIZE)
        return fail(reason, "it comes to more than 2,000 instructions");
    size_t hidden = found.repetitions + source.length / 2;
    regex->size = hidden > regex->instructions ? hidden : regex->instructions;
    return found.literals > MOST_LITERALS || find_literals(regex, arena);
}

void regex_destroy(struct regex *regex)
{
    pattern_destroy(regex->pattern);
}

static bool may_match(const struct regex *regex, struct bytes text, struct budget *budget)
{
    uint64_t marks = 0;
    return !regex->sieve ||
           (budget_spend(budget, sieve_cost(text)) && (!sieve_scan(regex->sieve, text, &marks) || marks));
}

bool regex_find(const struct regex *regex, struct bytes text, struct bytes *groups, size_t count, struct budget *budget)
{
    uint64_t steps = (text.length + 1) * regex->instructions;
    if (!may_match(regex, text, budget) || !budget_spend(budget, SEARCH_COST + STEP_COST * steps))
        return false;
    enum pattern_result result = pattern_find(regex->pattern, text, groups, count);
    if (result == PATTERN_FAILED)
        budget_exhaust(budget);
    return result == PATTERN_FOUND;
}
