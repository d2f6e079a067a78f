/*
 * A window of the last eight symbols slides over the text. Its last three are hashed to a bit, and only where that bit
 * is set are the literals that end so looked at. No step waits for the memory that the one before it read, as an
 * automaton's would. Symbols are bytes with the bit of case set, and two without it that stand for the text's ends.
 *
 * Beyond the longest literal that is tied to the start, the window moves in strides. A loose literal has an entry for
 * each place where a stride may end in its last bytes, so the shortest of them sets the stride.
 */
#include "rules/sieve.h"

#include "rules/likeness.h"

enum {
    START = 0x0101, /* Two symbols, so that even an empty text has three. */
    END = 0x02,
    LONGEST_STRIDE = 8,
    MOST_WORDS = 4096,
    EFFORT_FOR_ANY_TEXT = 256,
    EFFORT_FOR_A_BYTE = 2,
};

struct entry {
    uint64_t ending; /* What the window holds at this place in the literal, under `mask`. */
    uint64_t mask;
    const struct entry *next;
    size_t ahead; /* How many of its bytes are still to come. */
    struct sieve_literal literal;
};

struct sieve {
    unsigned shift;
    bool has_endings;
    uint64_t lengths; /* Of the texts that could hold a literal. */
    size_t reach;
    size_t stride;               /* 0 if no literal is loose. */
    const struct entry **chains; /* One for each word of `bits`. */
    uint64_t bits[];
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

static uint64_t bit_for_length(size_t length)
{
    return UINT64_C(1) << (length < 63 ? length : 63);
}

static bool is_loose(struct sieve_literal literal)
{
    return !literal.is_at_start && !literal.is_at_end;
}

/* What the window holds after the first `end` bytes. */
static uint64_t window_at(struct bytes text, size_t end, uint64_t before)
{
    if (end >= sizeof before) {
        const uint8_t *last = text.data + end - sizeof before;
        return (uint64_t)load_u32(last) << 32 | load_u32(last + 4) | CASE_BITS;
    }
    for (size_t i = 0; i < end; i++)
        before = slide(before, text.data[i]);
    return before;
}

static void add(struct sieve *sieve, struct entry *entry, struct sieve_literal literal, size_t ahead)
{
    uint64_t window = window_at(literal.text, literal.text.length - ahead, literal.is_at_start ? START : 0);
    if (literal.is_at_end)
        window = window << 8 | END;
    size_t symbols = count_symbols(literal) - ahead;
    uint64_t mask = symbols < sizeof window ? (UINT64_C(1) << 8 * symbols) - 1 : UINT64_MAX;
    uint32_t bit = hash(sieve->shift, window);
    *entry = (struct entry){window, mask, sieve->chains[bit / 64], ahead, literal};
    sieve->chains[bit / 64] = entry;
    sieve->bits[bit / 64] |= UINT64_C(1) << bit % 64;
}

/* Sets how texts are to be scanned, and gives the number of entries. */
static size_t plan(struct sieve *sieve, const struct sieve_literal *literals, size_t count)
{
    size_t loose_count = 0;
    size_t stride = LONGEST_STRIDE;
    for (size_t i = 0; i < count; i++) {
        size_t length = literals[i].text.length;
        bool is_whole = literals[i].is_at_start && literals[i].is_at_end;
        sieve->lengths |= is_whole ? bit_for_length(length) : ~(bit_for_length(length) - 1);
        sieve->has_endings |= literals[i].is_at_end;
        loose_count += is_loose(literals[i]);
        if (is_loose(literals[i]) && length - SIEVE_SHORTEST < stride)
            stride = length - SIEVE_SHORTEST + 1;
        if (literals[i].is_at_start && !literals[i].is_at_end && length > sieve->reach)
            sieve->reach = length;
    }
    while (stride > 1 && stride * loose_count > MOST_WORDS)
        stride--;
    sieve->stride = loose_count ? stride : 0;
    return count + (stride - 1) * loose_count;
}

const struct sieve *sieve_create(const struct sieve_literal *literals, size_t count, struct arena *arena)
{
    struct sieve draft = {.shift = 32 - 9};
    size_t entry_count = plan(&draft, literals, count);
    size_t words = 8;
    for (; words < 2 * entry_count && words < MOST_WORDS; words *= 2)
        draft.shift--;
    struct sieve *sieve = arena_allocate(arena, sizeof *sieve + words * sizeof *sieve->bits);
    draft.chains = arena_allocate(arena, words * sizeof(void *));
    struct entry *entries = arena_allocate(arena, entry_count * sizeof *entries);
    if (!sieve || !draft.chains || !entries)
        return NULL;
    *sieve = draft;
    memset(sieve->bits, 0, words * sizeof *sieve->bits);
    memset(sieve->chains, 0, words * sizeof(void *));
    for (size_t i = 0; i < count; i++)
        for (size_t ahead = 0; ahead < (is_loose(literals[i]) ? sieve->stride : 1); ahead++)
            add(sieve, entries++, literals[i], ahead);
    return sieve;
}

static bool ends_at(const struct sieve_literal *literal, struct bytes text, size_t end)
{
    size_t length = literal->text.length;
    return end <= text.length && (literal->is_at_start ? length == end : length <= end) &&
           are_alike(bytes_after(bytes_of(text.data, end), end - length), literal->text);
}

static bool follow_chain(struct scan *scan, const struct entry *entry, uint64_t window, size_t end)
{
    for (; entry && --scan->effort_left >= 0; entry = entry->next) {
        uint64_t *word = &scan->marks[entry->literal.mark / 64];
        uint64_t bit = UINT64_C(1) << entry->literal.mark % 64;
        if ((window & entry->mask) != entry->ending || *word & bit)
            continue;
        scan->effort_left -= (int64_t)entry->literal.text.length;
        if (ends_at(&entry->literal, scan->text, end + entry->ahead))
            *word |= bit;
    }
    return !entry;
}

static bool is_set(const struct sieve *sieve, uint32_t bit)
{
    return __builtin_expect((sieve->bits[bit / 64] >> bit % 64 & 1) != 0, false);
}

static bool look_at(const struct sieve *sieve, struct scan *scan, uint64_t window, size_t end)
{
    uint32_t bit = hash(sieve->shift, window);
    return !is_set(sieve, bit) || follow_chain(scan, sieve->chains[bit / 64], window, end);
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through `scan`.
bool sieve_scan(const struct sieve *sieve, struct bytes text, uint64_t *marks)
{
    if (!(sieve->lengths & bit_for_length(text.length)))
        return true;
    struct scan scan = {text, marks, EFFORT_FOR_ANY_TEXT + EFFORT_FOR_A_BYTE * (int64_t)text.length};
    size_t stride = sieve->stride;
    size_t reach = stride && sieve->reach < SIEVE_SHORTEST ? SIEVE_SHORTEST : sieve->reach;
    uint64_t window = START;
    for (size_t i = 0; i < reach && i < text.length; i++)
        if (!look_at(sieve, &scan, window = slide(window, text.data[i]), i + 1))
            return false;
    unsigned shift = sieve->shift;
    for (size_t end = reach + stride; stride && end <= text.length; end += stride) {
        uint32_t bit = hash(shift, load_u32(text.data + end - 4) | CASE_BITS);
        if (is_set(sieve, bit) && !follow_chain(&scan, sieve->chains[bit / 64], window_at(text, end, START), end))
            return false;
    }
    return !sieve->has_endings || look_at(sieve, &scan, window_at(text, text.length, START) << 8 | END, text.length);
}
