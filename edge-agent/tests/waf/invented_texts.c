#include "inventions.h"

#include <stdlib.h>

enum {
    ROOM = 2048,
    DEEPEST = 3,
};

static const char *const words[] = {
    "a",
    "b",
    "Wool",
    "select",
    "union ",
    " or ",
    "1",
    "0.5",
    "json.",
    "script",
    " onload",
    "<",
    ">",
    "=",
    "'",
    "\"",
    " ",
    "\n",
    "\t\v",
    "/",
    "../",
    "\\",
    "/*",
    "*/",
    "--",
    "#",
    "%",
    "+",
    "&",
    "&lt;",
    "%u0041",
    "\\x41",
    "\x85",
    "\xa0",
    "\xc3\xa9",
    "\xef\xbc\x9c",
    ";",
    ",",
    "(",
    ")",
    "^",
    "_",
    ".",
    "`",
    "-",
    "]",
    "\x01",
    "YWJj",
    "longer than a run",
};

/* Each with a text that it matches. */
static const char *const atoms[][2] = {
    {".", "\n"},          {"\\d", "7"},
    {"\\D", "-"},         {"\\w", "_"},
    {"\\W", "\xe9"},      {"\\s", "\v"},
    {"\\S", "\x01"},      {"\\v", "\x85"},
    {"\\h", "\xa0"},      {"\\t", "\t"},
    {"\\x3c", "<"},       {"\\x{41}", "A"},
    {"[a-c]", "b"},       {"[^a-y]", "A"},
    {"[]=]", "]"},        {"[^]\\s]", "\x02"},
    {"[\\w.-]", "-"},     {"[^\\W_]", "q"},
    {"[^\\S ]", "\f"},    {"[^0-8]", "9"},
    {"[%-/]", "*"},       {"[\\x80-\\xff]", "\xc3"},
    {"[[:punct:]]", "!"}, {"\\Q(+\\E", "(+"},
    {"[*+]", "+"},        {"{", "{"},
    {"}", "}"},           {"\\101", "A"},
};
static const char *const assertions[] = {"\\A", "$", "\\b", "\\B", "\\z", "(?i)", "(?-i)", "(?<=[a=])", "(?<!b)"};
static const char *const openers[] = {"(", "(?:", "(?i:", "(?>", "(?=", "(?!"};
static const struct {
    const char *text;
    unsigned times;
} quantifiers[] = {{"?", 0},  {"?", 1},  {"*", 0},   {"*", 2},   {"+", 1},    {"+", 3},     {"*?", 1},
                   {"++", 2}, {"?+", 1}, {"{2}", 2}, {"{0}", 0}, {"{2,}", 3}, {"{0,2}", 2}, {"{1,2}+", 2}};

void fill_with_noise(uint8_t *choices, size_t size, unsigned seed)
{
    for (size_t i = 0; i < size; i++)
        choices[i] = (uint8_t)(rand_r(&seed) >> 8);
}

unsigned choose(struct invention *invention, unsigned count)
{
    return read_u8(&invention->choices) % count;
}

static struct writer make_writer(struct invention *invention)
{
    return writer_on(sample_allocate(invention->arena, ROOM), ROOM);
}

/* For the parts of a pattern that its example does not pass through. */
static struct writer *nowhere(void)
{
    static uint8_t room;
    static struct writer full = {.data = &room};
    return &full;
}

static struct bytes invent_word(struct invention *invention)
{
    if (choose(invention, 8) == 7)
        return read_bytes(&invention->choices, choose(invention, 12));
    return bytes_of_text(words[choose(invention, COUNT_OF(words))]);
}

static void write_branches(struct invention *invention, unsigned depth, struct writer *pattern, struct writer *example);

static void write_atom(struct invention *invention, unsigned depth, struct writer *pattern, struct writer *example)
{
    unsigned kind = choose(invention, depth < DEEPEST ? 4 : 3);
    if (kind == 3) {
        unsigned opener = choose(invention, COUNT_OF(openers));
        write_text(pattern, openers[opener]);
        write_branches(invention, depth + 1, pattern, opener < 4 ? example : nowhere());
        write_u8(pattern, ')');
    } else if (kind == 2) {
        unsigned atom = choose(invention, COUNT_OF(atoms));
        write_text(pattern, atoms[atom][0]);
        write_text(example, atoms[atom][1]);
    } else {
        struct bytes word = bytes_of_text(words[choose(invention, COUNT_OF(words))]);
        for (size_t i = 0; i < word.length; i++) {
            write_text(pattern, strchr("\\^.[()*+", word.data[i]) ? "\\" : "");
            write_u8(pattern, word.data[i]);
        }
        write_bytes(example, word);
    }
}

static void write_term(struct invention *invention, unsigned depth, struct writer *pattern, struct writer *example)
{
    unsigned kind = choose(invention, 64);
    size_t start = example->length;
    size_t pattern_start = pattern->length;
    if (kind == 63) {
        invention->is_wild = true;
        write_bytes(pattern, read_bytes(&invention->choices, choose(invention, 12)));
    } else if (kind == 62) {
        write_text(pattern, "(\\w)=\\1(?:)");
        write_text(example, "a=a");
    } else if (kind >= 57) {
        write_text(pattern, assertions[choose(invention, COUNT_OF(assertions))]);
    } else {
        write_atom(invention, depth, pattern, example);
    }
    if (kind < 40 || kind >= 57 || pattern->overflowed)
        return;
    /* In a word, only the last byte repeats. */
    if (example->length > start && pattern->data[pattern_start] != '(')
        start = example->length - 1;
    unsigned quantifier = choose(invention, COUNT_OF(quantifiers));
    write_text(pattern, quantifiers[quantifier].text);
    struct bytes once = bytes_after(writer_bytes(example), start);
    for (unsigned i = 1; once.length && i < quantifiers[quantifier].times; i++)
        write_bytes(example, once);
    if (!quantifiers[quantifier].times)
        writer_rewind(example, start);
}

static void write_branches(struct invention *invention, unsigned depth, struct writer *pattern, struct writer *example)
{
    unsigned count = 1 + choose(invention, 4) / 2 * (1 + choose(invention, 2));
    unsigned taken = choose(invention, count);
    for (unsigned branch = 0; branch < count; branch++) {
        write_text(pattern, branch ? "|" : "");
        for (unsigned terms = choose(invention, 4) + !depth; terms; terms--)
            write_term(invention, depth, pattern, branch == taken ? example : nowhere());
    }
}

static struct bytes remember(struct invention *invention, struct bytes example)
{
    return invention->examples[invention->example_count++ % COUNT_OF(invention->examples)] = example;
}

static struct bytes invent_phrase(struct invention *invention)
{
    struct writer phrase = make_writer(invention);
    write_text(&phrase, words[choose(invention, COUNT_OF(words))]);
    for (unsigned more = choose(invention, 3); more; more--)
        write_bytes(&phrase, invent_word(invention));
    return remember(invention, writer_bytes(&phrase));
}

Selvedge__Condition *invent_comparison(struct invention *invention, Selvedge__Condition__Comparison kind)
{
    Selvedge__Condition *condition = sample_allocate(invention->arena, sizeof *condition);
    *condition = *MESSAGE(Condition, condition, .comparison = kind);
    struct writer argument = make_writer(invention);
    if (kind == COMPARISON(REGEX)) {
        struct writer example = make_writer(invention);
        write_branches(invention, 0, &argument, &example);
        remember(invention, writer_bytes(&example));
    } else if (kind == COMPARISON(PHRASES)) {
        condition->n_phrases = choose(invention, 6);
        condition->phrases = sample_allocate(invention->arena, condition->n_phrases * sizeof *condition->phrases);
        for (size_t i = 0; i < condition->n_phrases; i++)
            condition->phrases[i] = sample_field(invent_phrase(invention));
    } else if (kind == COMPARISON(BYTE_OUTSIDE)) {
        for (unsigned byte = choose(invention, 64), last = 255 - choose(invention, 160); byte <= last; byte++)
            write_u8(&argument, (uint8_t)byte);
    } else if (kind == COMPARISON(SQL_INJECTION)) {
        remember(invention, BYTES("1 union select 1"));
    } else if (choose(invention, 8) != 7) {
        condition->argument = sample_field(invent_phrase(invention));
        return condition;
    }
    condition->argument = sample_field(writer_bytes(&argument));
    return condition;
}

static void write_disguised(struct invention *invention, struct bytes text, struct writer *out)
{
    static const char *const around_hex[][2] = {{"%", ""}, {"%u00", ""}, {"&#x", ";"}, {"\\x", ""}, {"\\", " "}};
    static const struct bytes fillers[] = {{(const uint8_t *)"", 1},
                                           {(const uint8_t *)"^", 1},
                                           {(const uint8_t *)" ", 1},
                                           {(const uint8_t *)"#", 1},
                                           {(const uint8_t *)"/x/..", 5}};
    unsigned disguise = choose(invention, 24);
    size_t place = choose(invention, 16) % (text.length + 1);
    for (size_t at = 0; at < text.length; at++) {
        if (at == place && disguise >= 19) {
            write_text(out, around_hex[disguise - 19][0]);
            write_hex(out, bytes_of(text.data + at, 1));
            write_text(out, around_hex[disguise - 19][1]);
            continue;
        }
        if (at == place && disguise >= 14)
            write_bytes(out, fillers[disguise - 14]);
        bool flips_case = disguise >= 12 && disguise < 14 && (uint8_t)(ascii_lower(text.data[at]) - 'a') < 26;
        write_u8(out, flips_case ? text.data[at] ^ 0x20 : text.data[at]);
    }
}

struct bytes invent_value(struct invention *invention)
{
    size_t known = invention->example_count < COUNT_OF(invention->examples) ? invention->example_count
                                                                            : COUNT_OF(invention->examples);
    struct writer value = make_writer(invention);
    for (unsigned pieces = 1 + choose(invention, 3) * choose(invention, 3); pieces; pieces--) {
        unsigned kind = choose(invention, 8);
        for (unsigned padding = kind == 7 ? choose(invention, 64) : 0; padding; padding--)
            write_u8(&value, 'z');
        write_disguised(invention,
                        known && kind < 5 ? invention->examples[choose(invention, (unsigned)known)]
                                          : invent_word(invention),
                        &value);
    }
    return writer_bytes(&value);
}
