#include "rules/shortlist.h"

#include "rules/clues.h"
#include "rules/fields.h"

#include <stdlib.h>

enum {
    /* Conditions that have clues beyond either of these are always candidates. */
    MAX_SUBJECTS = 64,
    MAX_CLUES = 65536,
    RANGES_COST = 100,
};

struct subject {
    const struct node *node;
    const struct field *field; /* If the node is nothing more. */
    const struct sieve *sieve; /* For a text. It marks the very roots whose clue it finds. */
    struct range_set ranges;   /* Otherwise. They are merged, so a find makes candidates of all the `users`. */
    uint64_t *users;
};

struct shortlist {
    size_t words;
    uint64_t *clueless;
    size_t subject_count;
    struct subject subjects[];
};

struct gathered {
    struct gathered *next;
    struct clue clue;
    uint32_t root;
};

struct gathering {
    struct arena scratch;
    bool lacked_room;
    uint32_t root;
    uint64_t *clueless;
    size_t clue_count;
    size_t subject_count;
    struct {
        struct gathered *clues;
        size_t count;
    } by_subject[MAX_SUBJECTS];
};

static void set_bit(uint64_t *bits, size_t index)
{
    bits[index / 64] |= UINT64_C(1) << index % 64;
}

static uint64_t *create_bits(size_t words, struct arena *arena)
{
    uint64_t *bits = arena_allocate(arena, words * sizeof *bits);
    return bits ? memset(bits, 0, words * sizeof *bits) : NULL;
}

static void gather(void *context, const struct clue *clue)
{
    struct gathering *gathering = context;
    size_t at = 0;
    while (at < gathering->subject_count && gathering->by_subject[at].clues->clue.subject != clue->subject)
        at++;
    if (at == MAX_SUBJECTS || ++gathering->clue_count > MAX_CLUES) {
        set_bit(gathering->clueless, gathering->root);
        return;
    }
    struct gathered *gathered = arena_allocate(&gathering->scratch, sizeof *gathered);
    gathering->lacked_room |= !gathered;
    if (!gathered)
        return;
    *gathered = (struct gathered){gathering->by_subject[at].clues, *clue, gathering->root};
    gathering->by_subject[at].clues = gathered;
    gathering->by_subject[at].count++;
    gathering->subject_count += at == gathering->subject_count;
}

static bool build_subject(struct subject *subject, const struct gathered *clues, size_t count, size_t words,
                          struct arena *arena)
{
    bool is_of_ranges = clues->clue.is_range;
    *subject = (struct subject){.node = clues->clue.subject, .users = create_bits(words, arena)};
    subject->field = subject->node->kind == NODE(FIELD) ? subject->node->field : NULL;
    struct range *ranges = calloc(count, sizeof *ranges);
    struct sieve_literal *literals = calloc(count, sizeof *literals);
    bool is_built = subject->users && ranges && literals;
    for (size_t i = 0; is_built && i < count; i++, clues = clues->next) {
        set_bit(subject->users, clues->root);
        if (is_of_ranges) {
            ranges[i] = clues->clue.range;
        } else {
            literals[i] = clues->clue.literal;
            literals[i].mark = clues->root;
        }
    }
    is_built = is_built && (is_of_ranges ? range_set_build(ranges, count, arena, &subject->ranges)
                                         : (subject->sieve = sieve_create(literals, count, arena)) != NULL);
    free(ranges);
    free(literals);
    return is_built;
}

static const struct shortlist *build(const struct gathering *gathering, size_t words, struct arena *arena)
{
    size_t count = gathering->subject_count;
    struct shortlist *shortlist = arena_allocate(arena, sizeof *shortlist + count * sizeof *shortlist->subjects);
    if (!shortlist || gathering->lacked_room)
        return NULL;
    *shortlist = (struct shortlist){words, gathering->clueless, count};
    for (size_t i = 0; i < count; i++)
        if (!build_subject(&shortlist->subjects[i], gathering->by_subject[i].clues, gathering->by_subject[i].count,
                           words, arena))
            return NULL;
    return shortlist;
}

const struct shortlist *shortlist_create(const struct node *const *roots, size_t count, struct arena *arena)
{
    size_t words = words_for_bits(count);
    struct gathering gathering = {.scratch = arena_with_limit(arena->limit), .clueless = create_bits(words, arena)};
    if (!gathering.clueless)
        return NULL;
    for (; gathering.root < count; gathering.root++)
        if (roots[gathering.root]->type != TYPE_BOOLEAN || !find_clues(roots[gathering.root], gather, &gathering))
            set_bit(gathering.clueless, gathering.root);
    const struct shortlist *shortlist = build(&gathering, words, arena);
    arena_clear(&gathering.scratch);
    return shortlist;
}

/* Fails if it cannot tell the subject's users apart. */
static bool look_into(const struct subject *subject, const struct rule_value *value, struct budget *budget,
                      uint64_t *candidates)
{
    struct rule_array elements = value->kind == VALUE_ARRAY ? value->array : (struct rule_array){value, 1};
    for (size_t i = 0; i < elements.count && value->kind != VALUE_MISSING; i++) {
        const struct rule_value *element = &elements.items[i];
        bool has_told = subject->sieve
                            ? budget_spend(budget, sieve_cost(element->text)) &&
                                  sieve_scan(subject->sieve, element->text, candidates)
                            : budget_spend(budget, RANGES_COST) && !range_set_holds(&subject->ranges, *element);
        if (!has_told)
            return false;
    }
    return true;
}

void shortlist_draw_up(const struct shortlist *shortlist, struct evaluation *evaluation, uint64_t *candidates)
{
    struct rule_facts *facts = evaluation->facts;
    memcpy(candidates, shortlist->clueless, shortlist->words * sizeof *candidates);
    for (size_t i = 0; i < shortlist->subject_count; i++) {
        const struct subject *subject = &shortlist->subjects[i];
        struct rule_value made;
        const struct rule_value *value = &made;
        if (subject->field)
            value = field_read(subject->field, facts);
        else
            made = evaluate(evaluation, subject->node);
        if (!look_into(subject, value, &facts->budget, candidates))
            for (size_t word = 0; word < shortlist->words; word++)
                candidates[word] |= subject->users[word];
    }
}
