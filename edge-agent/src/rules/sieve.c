/*
 * A window of the last eight symbols slides over the text. Its last three are hashed to a bit, and only where that bit
 * is set are the literals that end so looked at. No step waits for the memory that the one before it read, as an
 * automaton's would. Symbols are bytes with the bit of case set, and two without it that stand for the text's ends.
 */
#include "rules/sieve.h"

enum {
    CASE_BIT = 0x20,
    START = 0x0101, /* Two symbols, so that even an empty text has three. */
    END = 0x02,
    EFFORT_FOR_ANY_TEXT = 256,
    EFFORT_FOR_A_BYTE = 2,
};

struct entry {
    uint64_t ending; /* What the window holds where the literal ends, under `mask`. */
    uint64_t mask;
    const struct entry *next;
    struct sieve_literal literal;
};

struct sieve {
    unsigned shift;
    uint64_t *bits;
    const struct entry **chains; /* One for each word of `bits`. */
};

struct scan {
    struct bytes text;
    uint64_t *marks;
    int64_t effort_left;
};

static uint64_t slide(uint64_t window, uint8_t byte)
{
    return window << 8 | byte | CASE_BIT;
}

static uint32_t hash(unsigned shift, uint64_t window)
{
    return (uint32_t)window * 0x3779b100U >> shift; /* The factor's low byte is 0, which drops the fourth symbol. */
}

static size_t count_symbols(struct sieve_literal literal)
{
    return literal.text.length + (literal.is_at_start ? 2 : 0) + literal.is_at_end;
}

bool sieve_takes(struct sieve_literal literal)
{
    return count_symbols(literal) >= SIEVE_SHORTEST;
}

static void add(struct sieve *sieve, struct entry *entry, struct sieve_literal literal)
{
    uint64_t window = literal.is_at_start ? START : 0;
    for (size_t i = 0; i < literal.text.length; i++)
        window = slide(window, literal.text.data[i]);
    if (literal.is_at_end)
        window = window << 8 | END;
    size_t symbols = count_symbols(literal);
    uint64_t mask = symbols < sizeof window ? (UINT64_C(1) << 8 * symbols) - 1 : UINT64_MAX;
    uint32_t bit = hash(sieve->shift, window);
    *entry = (struct entry){window, mask, sieve->chains[bit / 64], literal};
    sieve->chains[bit / 64] = entry;
    sieve->bits[bit / 64] |= UINT64_C(1) << bit % 64;
}

const struct sieve *sieve_create(const struct sieve_literal *literals, size_t count, struct arena *arena)
{
    size_t words = 8;
    unsigned shift = 32 - 9;
    for (; words < 2 * count && words < 4096; words *= 2)
        shift--;
    struct sieve *sieve = arena_allocate(arena, sizeof *sieve);
    struct entry *entries = arena_allocate(arena, count * sizeof *entries);
    uint64_t *bits = arena_allocate(arena, words * sizeof *bits);
    const struct entry **chains = arena_allocate(arena, words * sizeof(void *));
    if (!sieve || !entries || !bits || !chains)
        return NULL;
    *sieve = (struct sieve){shift, memset(bits, 0, words * sizeof *bits), memset(chains, 0, words * sizeof(void *))};
    for (size_t i = 0; i < count; i++)
        add(sieve, &entries[i], literals[i]);
    return sieve;
}

static bool ends_at(const struct sieve_literal *literal, struct bytes text, size_t end)
{
    size_t length = literal->text.length;
    return (literal->is_at_start ? length == end : length <= end) &&
           bytes_equal_ignoring_case(bytes_after(bytes_of(text.data, end), end - length), literal->text);
}

static bool follow_chain(struct scan *scan, const struct entry *entry, uint64_t window, size_t end)
{
    for (; entry && --scan->effort_left >= 0; entry = entry->next) {
        uint64_t *word = &scan->marks[entry->literal.mark / 64];
        uint64_t bit = UINT64_C(1) << entry->literal.mark % 64;
        if ((window & entry->mask) != entry->ending || *word & bit)
            continue;
        scan->effort_left -= (int64_t)entry->literal.text.length;
        if (ends_at(&entry->literal, scan->text, end))
            *word |= bit;
    }
    return !entry;
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through `scan`.
bool sieve_scan(const struct sieve *sieve, struct bytes text, uint64_t *marks)
{
    struct scan scan = {text, marks, EFFORT_FOR_ANY_TEXT + EFFORT_FOR_A_BYTE * (int64_t)text.length};
    const uint64_t *bits = sieve->bits;
    unsigned shift = sieve->shift;
    uint64_t window = START;
    for (size_t i = 0; i < text.length; i++) {
        window = slide(window, text.data[i]);
        uint32_t bit = hash(shift, window);
        if (__builtin_expect((bits[bit / 64] >> bit % 64 & 1) != 0, false) &&
            !follow_chain(&scan, sieve->chains[bit / 64], window, i + 1))
            return false;
    }
    window = window << 8 | END;
    uint32_t bit = hash(shift, window);
    return !(bits[bit / 64] >> bit % 64 & 1) || follow_chain(&scan, sieve->chains[bit / 64], window, text.length);
}
