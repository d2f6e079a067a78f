#include "waf/outline.h"

#include "waf/escapes.h"

enum {
    MAX_DEPTH = 100,
    NO_BYTE = -1,
};

#define LETTERS (SYMBOL_BIT(26) - 1)
#define SPACES (SYMBOL_BIT(SYMBOL_BLANK) | SYMBOL_BIT(SYMBOL_NEWLINE) | SYMBOL_BIT(SYMBOL_CONTROL))

struct parser {
    struct bytes rest;
    struct arena *arena;
    unsigned depth;
    bool failed;
};

/* The symbols of which some byte belongs to a class, and those of which some byte does not. Either may hold too many.
 */
struct byte_class {
    symbol_set inside;
    symbol_set outside;
    int byte; /* If it is just one. */
};

static bool take(struct parser *parser, struct bytes prefix)
{
    bool is_there = bytes_start_with(parser->rest, prefix);
    if (is_there)
        parser->rest = bytes_after(parser->rest, prefix.length);
    return is_there;
}

static uint8_t take_byte(struct parser *parser)
{
    parser->failed |= !parser->rest.length;
    if (parser->failed)
        return 0;
    uint8_t byte = parser->rest.data[0];
    parser->rest = bytes_after(parser->rest, 1);
    return byte;
}

static size_t take_digits(struct parser *parser, unsigned base, size_t most, uint32_t *number)
{
    size_t count = read_digits(parser->rest, 0, base, most, number);
    parser->rest = bytes_after(parser->rest, count);
    return count;
}

static struct byte_class class_of_byte(uint8_t byte)
{
    symbol_set symbol = SYMBOL_BIT(symbol_of[byte]);
    return (struct byte_class){symbol, symbol_of[byte] >= SYMBOL_PUNCTUATION ? ~symbol : EVERY_SYMBOL, byte};
}

/* What follows a backslash, if it stands for a byte or for a class of them. */
static struct byte_class read_escape(struct parser *parser)
{
    static const char letters[] = "atnfre";
    const symbol_set word = LETTERS | SYMBOL_BIT(SYMBOL_DIGIT) | SYMBOL_BIT(symbol_of['_']);
    const symbol_set no_space = ~SPACES | SYMBOL_BIT(SYMBOL_CONTROL);
    uint8_t byte = take_byte(parser);
    uint32_t number = 0;
    switch (byte) {
    case 'd':
        return (struct byte_class){SYMBOL_BIT(SYMBOL_DIGIT), ~SYMBOL_BIT(SYMBOL_DIGIT), NO_BYTE};
    case 'D':
        return (struct byte_class){~SYMBOL_BIT(SYMBOL_DIGIT), SYMBOL_BIT(SYMBOL_DIGIT), NO_BYTE};
    case 'w':
        return (struct byte_class){word, ~word, NO_BYTE};
    case 'W':
        return (struct byte_class){~word, word, NO_BYTE};
    case 's':
        return (struct byte_class){SPACES, no_space, NO_BYTE};
    case 'S':
        return (struct byte_class){no_space, SPACES, NO_BYTE};
    case 'h':
    case 'v':
        return (struct byte_class){SPACES | SYMBOL_BIT(SYMBOL_HIGH), EVERY_SYMBOL, NO_BYTE};
    case 'x':
        if (take(parser, BYTES("{")))
            parser->failed |= !take_digits(parser, 16, 2, &number) || !take(parser, BYTES("}"));
        else
            parser->failed |= take_digits(parser, 16, 2, &number) != 2;
        return class_of_byte((uint8_t)number);
    default:
        if (!is_letter_or_digit(byte))
            return class_of_byte(byte);
        const char *letter = strchr(letters, byte);
        parser->failed |= !letter;
        return class_of_byte(letter ? (uint8_t) "\a\t\n\f\r\x1b"[letter - letters] : 0);
    }
}

static struct byte_class read_member(struct parser *parser)
{
    parser->failed |= bytes_start_with(parser->rest, BYTES("[:"));
    return take(parser, BYTES("\\")) ? read_escape(parser) : class_of_byte(take_byte(parser));
}

static symbol_set read_class(struct parser *parser)
{
    bool is_negated = take(parser, BYTES("^"));
    symbol_set inside = 0;
    symbol_set outside = EVERY_SYMBOL;
    do {
        struct byte_class first = read_member(parser);
        inside |= first.inside;
        outside &= first.outside;
        if (bytes_start_with(parser->rest, BYTES("-]")) || first.byte == NO_BYTE || !take(parser, BYTES("-")))
            continue;
        int last = read_member(parser).byte;
        parser->failed |= last < first.byte;
        for (int byte = first.byte; byte <= last; byte++)
            inside |= SYMBOL_BIT(symbol_of[byte]);
    } while (!parser->failed && !take(parser, BYTES("]")));
    return is_negated ? outside : inside;
}

/* Fails, and takes nothing, if no quantifier stands here. */
static bool read_quantifier(struct parser *parser, struct term *term)
{
    struct parser before = *parser;
    uint32_t least = 0;
    if (take(parser, BYTES("?"))) {
        term->is_optional = true;
    } else if (take(parser, BYTES("*"))) {
        term->is_optional = term->repeats = true;
    } else if (take(parser, BYTES("+"))) {
        term->repeats = true;
    } else if (take(parser, BYTES("{"))) {
        uint32_t most;
        bool is_count = take_digits(parser, 10, SIZE_MAX, &least);
        /* Versions of PCRE2 differ on {,3} and { 3}. */
        before.failed |= !is_count && (take(parser, BYTES(",")) || take(parser, BYTES(" ")));
        if (is_count && take(parser, BYTES(",")))
            take_digits(parser, 10, SIZE_MAX, &most);
        before.failed |= is_count && take(parser, BYTES(" "));
        if (!is_count || !take(parser, BYTES("}"))) {
            *parser = before;
            return false;
        }
        term->is_optional |= least == 0;
        term->repeats = true;
    } else {
        return false;
    }
    if (!take(parser, BYTES("?")))
        take(parser, BYTES("+"));
    return true;
}

static void *make(struct parser *parser, size_t size)
{
    void *piece = arena_allocate(parser->arena, size);
    parser->failed |= !piece;
    return piece ? memset(piece, 0, size) : NULL;
}

static struct branch *read_branches(struct parser *parser);

/* These two fail for what takes no text. */
static bool read_group(struct parser *parser, struct term *term)
{
    bool is_assertion = take(parser, BYTES("?=")) || take(parser, BYTES("?!")) || take(parser, BYTES("?<=")) ||
                        take(parser, BYTES("?<!"));
    if (!is_assertion && !take(parser, BYTES("?>")) && take(parser, BYTES("?"))) {
        while (take(parser, BYTES("i")) || take(parser, BYTES("m")) || take(parser, BYTES("s")) ||
               take(parser, BYTES("-")))
            continue;
        if (take(parser, BYTES(")")))
            return false;
        parser->failed |= !take(parser, BYTES(":"));
    }
    term->branches = read_branches(parser);
    parser->failed |= !take(parser, BYTES(")"));
    return !is_assertion;
}

static bool read_term(struct parser *parser, struct term *term)
{
    uint8_t byte = take_byte(parser);
    uint32_t group;
    if (byte == '(')
        return read_group(parser, term);
    if (byte == '^' || byte == '$')
        return false;
    if (byte == '[') {
        term->symbols = read_class(parser);
    } else if (byte != '\\') {
        term->symbols = byte == '.' ? EVERY_SYMBOL : SYMBOL_BIT(symbol_of[byte]);
    } else if (take(parser, BYTES("b")) || take(parser, BYTES("B")) || take(parser, BYTES("A")) ||
               take(parser, BYTES("z")) || take(parser, BYTES("Z"))) {
        return false;
    } else if (take_digits(parser, 10, 2, &group)) {
        /* One digit refers back to a group, which may have taken anything. More may be octal. */
        parser->failed |= group == 0 || group > 9 || take_digits(parser, 10, 1, &group);
        *term = (struct term){.symbols = EVERY_SYMBOL, .is_optional = true, .repeats = true};
    } else {
        term->symbols = read_escape(parser).inside;
    }
    return true;
}

static struct term *read_terms(struct parser *parser)
{
    struct term *first = NULL;
    struct term **end = &first;
    while (!parser->failed && parser->rest.length && parser->rest.data[0] != '|' && parser->rest.data[0] != ')') {
        struct term *term = make(parser, sizeof *term);
        /* A quantifier that has nothing before it, or has what takes no text, is read in more ways than one. */
        parser->failed = !term || read_quantifier(parser, term) || parser->failed;
        if (parser->failed || !read_term(parser, term))
            continue;
        read_quantifier(parser, term);
        *end = term;
        end = &term->next;
    }
    return first;
}

static struct branch *read_branches(struct parser *parser)
{
    struct branch *branches = NULL;
    parser->failed |= ++parser->depth > MAX_DEPTH;
    do {
        struct branch *branch = make(parser, sizeof *branch);
        if (!branch)
            break;
        *branch = (struct branch){.first = read_terms(parser), .next = branches};
        branches = branch;
    } while (!parser->failed && take(parser, BYTES("|")));
    parser->depth--;
    return branches;
}

struct term *outline_regex(struct bytes source, struct arena *arena)
{
    struct parser parser = {.rest = source, .arena = arena};
    struct term *whole = make(&parser, sizeof *whole);
    if (whole)
        whole->branches = read_branches(&parser);
    return parser.failed || parser.rest.length ? NULL : whole;
}
