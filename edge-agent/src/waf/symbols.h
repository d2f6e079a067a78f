/* The prefilter's alphabet. Bytes that patterns seldom tell apart share a symbol, so that a set of symbols is one word.
 */
#pragma once

#include "base/bytes.h"

enum {
    SYMBOL_A = 0, /* To Z, in either case. */
    SYMBOL_DIGIT = 26,
    SYMBOL_BLANK,
    SYMBOL_NEWLINE,
    SYMBOL_NUL,
    SYMBOL_CONTROL,
    SYMBOL_HIGH,
    SYMBOL_PUNCTUATION, /* The first of ASCII's 32. */
    SYMBOL_COUNT = 64,
};

typedef uint64_t symbol_set;

#define EVERY_SYMBOL (~(symbol_set)0)
#define SYMBOL_BIT(symbol) ((symbol_set)1 << (symbol))

extern const uint8_t symbol_of[256];

symbol_set symbols_in(struct bytes text);

/* Takes the lowest symbol out of a set that is not empty. */
static inline unsigned symbols_take(symbol_set *symbols)
{
    unsigned symbol = (unsigned)__builtin_ctzll(*symbols);
    *symbols &= *symbols - 1;
    return symbol;
}

/* Roughly how likely harmless text is to go on with this symbol. It steers choices, and cannot change a result. */
float symbol_likelihood(unsigned symbol);
