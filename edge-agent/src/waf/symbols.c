#include "waf/symbols.h"

#define SYMBOL(byte)                                                             \
    ((byte) == 0                        ? SYMBOL_NUL                             \
     : (byte) == ' ' || (byte) == '\t'  ? SYMBOL_BLANK                           \
     : (byte) == '\n' || (byte) == '\r' ? SYMBOL_NEWLINE                         \
     : (byte) < ' ' || (byte) == 0x7f   ? SYMBOL_CONTROL                         \
     : (byte) < '0'                     ? SYMBOL_PUNCTUATION + (byte) - '!'      \
     : (byte) <= '9'                    ? SYMBOL_DIGIT                           \
     : (byte) < 'A'                     ? SYMBOL_PUNCTUATION + 15 + (byte) - ':' \
     : (byte) <= 'Z'                    ? SYMBOL_A + (byte) - 'A'                \
     : (byte) < 'a'                     ? SYMBOL_PUNCTUATION + 22 + (byte) - '[' \
     : (byte) <= 'z'                    ? SYMBOL_A + (byte) - 'a'                \
     : (byte) < 0x7f                    ? SYMBOL_PUNCTUATION + 28 + (byte) - '{' \
                                        : SYMBOL_HIGH)
#define FOUR(from) SYMBOL(from), SYMBOL((from) + 1), SYMBOL((from) + 2), SYMBOL((from) + 3)
#define SIXTEEN(from) FOUR(from), FOUR((from) + 4), FOUR((from) + 8), FOUR((from) + 12)
#define SIXTY_FOUR(from) SIXTEEN(from), SIXTEEN((from) + 16), SIXTEEN((from) + 32), SIXTEEN((from) + 48)

const uint8_t symbol_of[256] = {SIXTY_FOUR(0), SIXTY_FOUR(64), SIXTY_FOUR(128), SIXTY_FOUR(192)};

symbol_set symbols_in(struct bytes text)
{
    symbol_set symbols = 0;
    for (size_t i = 0; i < text.length; i++)
        symbols |= SYMBOL_BIT(symbol_of[text.data[i]]);
    return symbols;
}

float symbol_likelihood(unsigned symbol)
{
    /* Higher for letters than their share of a text, since a pattern's words are words in that text too. */
    if (symbol <= SYMBOL_BLANK)
        return 0.15F;
    if (symbol == symbol_of['.'] || symbol == symbol_of['/'] || symbol == symbol_of['-'] || symbol == symbol_of['_'])
        return 0.05F;
    if (symbol == symbol_of[','] || symbol == symbol_of[':'] || symbol == symbol_of['='] || symbol == SYMBOL_HIGH)
        return 0.01F;
    return 0.002F;
}
