#include "rules/replacement.h"

#include "base/writer.h"

enum {
    MAX_CAPTURES = WILDCARD_MAX_CAPTURES,
    EXPANDING_COST = 10, /* For a byte of the replacement. */
};

/* Takes a piece from the front. Gives the number of the capture that it stands for, 0 for `plain`, or -1. */
static int take_piece(struct bytes *rest, struct bytes *plain)
{
    *plain = bytes_of(rest->data, 1);
    if (rest->data[0] != '$' || bytes_start_with(*rest, BYTES("$$"))) {
        *rest = bytes_after(*rest, rest->data[0] == '$' ? 2 : 1);
        return 0;
    }
    int number = rest->length >= 4 && rest->data[1] == '{' && rest->data[3] == '}' ? rest->data[2] - '0' : -1;
    if (number < 1 || number > MAX_CAPTURES)
        return -1;
    *rest = bytes_after(*rest, 4);
    return number;
}

const char *replacement_check(struct bytes replacement, size_t capture_count)
{
    for (struct bytes plain; replacement.length;) {
        int number = take_piece(&replacement, &plain);
        if (number < 0)
            return "in a replacement, `$` comes only as `$$`, or as `${1}` to `${8}`";
        if ((size_t)number > capture_count)
            return "the replacement names a capture that the pattern does not have";
    }
    return NULL;
}

static struct bytes take_expanded(struct bytes *rest, const struct bytes *captures)
{
    struct bytes plain;
    int number = take_piece(rest, &plain);
    return number > 0 ? captures[number - 1] : plain;
}

static struct rule_value replace(struct rule_facts *facts, struct bytes text, struct bytes match,
                                 struct bytes replacement, const struct bytes *captures)
{
    size_t length = text.length - match.length;
    for (struct bytes rest = replacement; rest.length;)
        length += take_expanded(&rest, captures).length;
    struct writer out = writer_on(rule_facts_allocate(facts, length), length);
    if (!out.data || !budget_spend(&facts->budget, EXPANDING_COST * replacement.length))
        return MISSING_VALUE;
    size_t start = text.length ? (size_t)(match.data - text.data) : 0;
    write_bytes(&out, bytes_of(text.data, start));
    while (replacement.length)
        write_bytes(&out, take_expanded(&replacement, captures));
    write_bytes(&out, bytes_after(text, start + match.length));
    return text_value(writer_bytes(&out));
}

struct rule_value replace_by_regex(struct rule_facts *facts, struct bytes text, const struct regex *regex,
                                   struct bytes replacement)
{
    struct bytes groups[1 + MAX_CAPTURES];
    if (!regex_find(regex, text, groups, COUNT_OF(groups), &facts->budget))
        return text_value(text);
    return replace(facts, text, groups[0], replacement, groups + 1);
}

struct rule_value replace_by_wildcard(struct rule_facts *facts, struct bytes text, const struct wildcard *wildcard,
                                      struct bytes replacement)
{
    struct bytes captures[MAX_CAPTURES] = {0};
    if (!budget_spend(&facts->budget, wildcard_cost(wildcard, text)) || !wildcard_matches(wildcard, text, captures))
        return text_value(text);
    return replace(facts, text, text, replacement, captures);
}
