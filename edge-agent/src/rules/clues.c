#include "rules/clues.h"

#include "rules/fields.h"
#include "rules/functions.h"

/* A guess at how seldom clues are found in a request for which their condition is false. A literal's is its length. */
enum strength {
    NO_CLUES = 0,
    WEAKEST = 1,
    OF_A_RANGE = 6,
    OF_A_WORD = 7,
    STRONGEST = 16,
};

/* Without `take`, clues are only weighed. */
struct search {
    void (*take)(void *context, const struct clue *clue);
    void *context;
};

static unsigned search_condition(const struct node *node, struct search search);

static unsigned weaker(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

/* A subject is worked out for every request, even if its rule would not have got that far. */
static bool is_cheap(const struct node *node)
{
    if (node->kind == NODE(FIELD))
        return !node->needs;
    bool is_step = node->kind == NODE(KEY) || node->kind == NODE(INDEX) || node->kind == NODE(EACH) ||
                   node_calls(node, FUNCTION_LEN) || node_calls(node, FUNCTION_URL_DECODE) ||
                   node_calls(node, FUNCTION_LOWER);
    return is_step && is_cheap(node->operands[0]);
}

/* Clues are blind to case and to the place in an array, so more conditions can share a subject. */
static const struct node *subject_of(const struct node *node)
{
    while (node->kind == NODE(EACH) || node->kind == NODE(INDEX) || node_calls(node, FUNCTION_LOWER) ||
           node_calls(node, FUNCTION_UPPER))
        node = node->operands[0];
    return is_cheap(node) ? node : NULL;
}

static unsigned weigh(struct sieve_literal literal)
{
    return sieve_takes(literal) ? weaker(1 + literal.text.length + literal.is_at_end, STRONGEST) : NO_CLUES;
}

static unsigned offer_literal(const struct node *subject, struct sieve_literal literal, struct search search)
{
    if (search.take)
        search.take(search.context, &(struct clue){subject, false, .literal = literal});
    return weigh(literal);
}

static unsigned offer_range(const struct node *subject, struct range range, struct search search)
{
    if (search.take)
        search.take(search.context, &(struct clue){subject, true, .range = range});
    return OF_A_RANGE;
}

static unsigned offer_texts(const struct node *subject, const struct bytes *texts, size_t count, bool is_whole,
                            struct search search)
{
    unsigned strength = count ? STRONGEST : NO_CLUES;
    for (size_t i = 0; i < count; i++)
        strength =
            weaker(strength, offer_literal(subject, (struct sieve_literal){texts[i], is_whole, is_whole, 0}, search));
    return strength;
}

static unsigned offer_members(const struct node *subject, const struct members *members, struct search search)
{
    if (members->texts)
        return offer_texts(subject, members->texts, members->count, true, search);
    for (size_t i = 0; i < members->count; i++)
        offer_range(subject, members->ranges[i], search);
    return OF_A_RANGE;
}

static unsigned offer_best_piece(const struct node *subject, const struct wildcard *wildcard, struct search search)
{
    struct sieve_literal best = {0};
    for (size_t i = 0; i <= wildcard->star_count; i++) {
        struct sieve_literal piece = {wildcard->pieces[i].text, i == 0, i == wildcard->star_count, 0};
        /* The last that is long enough, since a URL starts with what a site's requests have in common. */
        if (weigh(piece) >= weaker(weigh(best), OF_A_WORD))
            best = piece;
    }
    return offer_literal(subject, best, search);
}

/* The bound itself is in the range, even where the comparison leaves it out. */
static unsigned search_numbers(const struct node *node, const struct node *subject, struct search search)
{
    struct rule_value bound = node->operands[1]->literal;
    if (node->kind == NODE(EQUAL))
        return offer_range(subject, range_between(bound, bound), search);
    if (node->kind == NODE(LESS) || node->kind == NODE(LESS_OR_EQUAL))
        return offer_range(subject, range_between(integer_value(INT64_MIN), bound), search);
    if (node->kind == NODE(GREATER) || node->kind == NODE(GREATER_OR_EQUAL))
        return offer_range(subject, range_between(bound, integer_value(INT64_MAX)), search);
    return NO_CLUES;
}

static unsigned search_test(const struct node *node, const struct node *subject, struct search search)
{
    if (node->kind == NODE(IN_SET))
        return offer_members(subject, node->members, search);
    if (node->operand_count != 2 || !node_is_literal(node->operands[1]))
        return NO_CLUES;
    if (node->operands[1]->type != TYPE_TEXT)
        return search_numbers(node, subject, search);
    if (node->kind == NODE(MATCHES))
        return offer_texts(subject, node->regex->literals, node->regex->literal_count, false, search);
    if (node->kind == NODE(WILDCARD) || node->kind == NODE(STRICT_WILDCARD))
        return offer_best_piece(subject, node->wildcard, search);
    bool is_whole = node->kind == NODE(EQUAL) || node_calls(node, FUNCTION_HAS_VALUE);
    struct sieve_literal literal = {node->operands[1]->literal.text, is_whole || node_calls(node, FUNCTION_STARTS_WITH),
                                    is_whole || node_calls(node, FUNCTION_ENDS_WITH), 0};
    bool is_sought = literal.is_at_start || literal.is_at_end || node->kind == NODE(CONTAINS);
    return is_sought ? offer_literal(subject, literal, search) : NO_CLUES;
}

/* All of its operands must be true, so the clues of any one will do. */
static unsigned search_conjunction(const struct node *node, struct search search)
{
    const struct node *best = NULL;
    unsigned strongest = NO_CLUES;
    for (size_t i = 0; i < node->operand_count; i++) {
        unsigned strength = search_condition(node->operands[i], (struct search){0});
        if (strength > strongest) {
            best = node->operands[i];
            strongest = strength;
        }
    }
    return best && search.take ? search_condition(best, search) : strongest;
}

/* For an array of booleans, the clues are those without which no element is true. */
static unsigned search_condition(const struct node *node, struct search search)
{
    if (node->kind == NODE(AND))
        return search_conjunction(node, search);
    if (node->kind == NODE(OR) || node->kind == NODE(XOR) || node_calls(node, FUNCTION_ANY)) {
        unsigned strength = STRONGEST;
        for (size_t i = 0; i < node->operand_count; i++)
            strength = weaker(strength, search_condition(node->operands[i], search));
        return strength;
    }
    bool is_test = node_is_comparison(node) || node->kind == NODE(FUNCTION);
    const struct node *subject = is_test ? subject_of(node->operands[0]) : NULL;
    if (!subject)
        return NO_CLUES;
    bool is_monotonous = subject->kind == NODE(FIELD) && field_is_monotonous(subject->field);
    return weaker(search_test(node, subject, search), is_monotonous ? WEAKEST : STRONGEST);
}

bool find_clues(const struct node *condition, void (*take)(void *context, const struct clue *clue), void *context)
{
    return search_condition(condition, (struct search){0}) &&
           search_condition(condition, (struct search){take, context});
}
