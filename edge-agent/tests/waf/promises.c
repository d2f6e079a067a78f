#include "promises.h"

#include "waf/clauses.h"
#include "waf/injection.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    VALUES_PER_COMPARISON = 12,
    REQUESTS_PER_SET = 6,
    FENCED_ROOM = 64 << 10,
    ROOM_FOR_VERDICTS = 48 << 10,
    UNKNOWN = -1,
};

/* A copy that ends where memory does. The sanitizer does not see what the libraries read. */
static struct bytes fenced(struct bytes text)
{
    static uint8_t *room;
    if (!room) {
        room = mmap(NULL, 2 * FENCED_ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        REQUIRE(room != MAP_FAILED && mprotect(room + FENCED_ROOM, FENCED_ROOM, PROT_NONE) == 0);
    }
    struct writer copy = writer_on(room + FENCED_ROOM - text.length, text.length);
    write_bytes(&copy, text);
    return writer_bytes(&copy);
}

void hold_transformations_to_promises(struct invention *invention)
{
    struct bytes text = fenced(invent_value(invention));
    for (unsigned kind = 1; kind < TRANSFORMATION_COUNT; kind++) {
        uint8_t *out = malloc(transformation_room(kind, text.length));
        struct bytes result = bytes_of(out, transform(kind, text, out));
        REQUIRE(result.length <= transformation_room(kind, text.length));
        symbol_set triggers = transformation_triggers(kind);
        if (triggers != EVERY_SYMBOL && !(triggers & symbols_in(text))) {
            REQUIRE(result.length == text.length);
            for (size_t i = 0; i < text.length; i++)
                REQUIRE(out[i] == (transformation_lowers(kind) ? ascii_lower(text.data[i]) : text.data[i]));
        }
        free(out);
    }
}

static int pcre_alone(const struct comparison *comparison, struct bytes text)
{
    int error;
    size_t offset;
    uint32_t flags = PCRE2_DOTALL | PCRE2_MULTILINE | PCRE2_NEVER_UTF | PCRE2_NEVER_UCP;
    /* PCRE2 would make `\S+` possessive before `\v`, though 0x85 is in both. RE2 has no such fault. */
    flags |= comparison->matcher->linear ? PCRE2_NO_AUTO_POSSESS : 0;
    pcre2_code *code =
        pcre2_compile(comparison->argument.data, comparison->argument.length, flags, &error, &offset, NULL);
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    pcre2_match_context *context = pcre2_match_context_create(NULL);
    pcre2_set_match_limit(context, 10000);
    int outcome = code ? pcre2_match(code, text.data, text.length, 0, 0, match, context) : PCRE2_ERROR_NULL;
    pcre2_match_context_free(context);
    pcre2_match_data_free(match);
    pcre2_code_free(code);
    return outcome >= PCRE2_ERROR_NOMATCH ? outcome >= 0 : UNKNOWN;
}

static bool has_any_phrase(const Selvedge__Condition *condition, struct bytes text)
{
    for (size_t i = 0; i < condition->n_phrases; i++)
        for (size_t at = 0; at < text.length; at++)
            if (bytes_take_prefix_ignoring_case(&(struct bytes){text.data + at, text.length - at},
                                                bytes_of_field(condition->phrases[i])))
                return true;
    return false;
}

static int plain_verdict(const Selvedge__Condition *condition, const struct comparison *comparison, struct bytes text)
{
    switch (condition->comparison) {
    case COMPARISON(REGEX):
        return pcre_alone(comparison, text);
    case COMPARISON(PHRASES):
        return has_any_phrase(condition, text);
    case COMPARISON(SQL_INJECTION):
        return libinjection_sqli((const char *)text.data, text.length, (char[8]){0}) != 0;
    default:
        return UNKNOWN;
    }
}

static void show(const char *title, struct bytes text)
{
    fprintf(stderr, "%s: ", title);
    for (size_t i = 0; i < text.length; i++)
        fprintf(stderr, text.data[i] < ' ' || text.data[i] > '~' ? "<%02x>" : "%c", text.data[i]);
    fputc('\n', stderr);
}

void hold_comparison_to_promises(struct invention *invention, struct tally *tally)
{
    unsigned kind = choose(invention, 3) == 2 ? 1 + choose(invention, COMPARISON(WITHIN)) : COMPARISON(REGEX);
    Selvedge__Condition *condition = invent_comparison(invention, kind);
    struct waf_problem problem;
    struct waf_set *set = load_set(SET(RULES(RULE(1, .level = 1, .score = 1, CHAIN(condition)))), &problem);
    if (!set)
        return;
    const struct comparison *comparison = &set->rules->chain.conditions->comparison;
    struct prefilter *prefilter = prefilter_create();
    require_clauses(prefilter, 0, condition, &(int64_t){choose(invention, 8) == 7 ? 10 : INT64_MAX});
    REQUIRE(prefilter_finish(prefilter));
    for (size_t i = 0; i < VALUES_PER_COMPARISON; i++) {
        struct bytes text = fenced(invent_value(invention));
        struct work work = work_begin(INT64_MAX);
        struct bytes found;
        bool is_met = comparison_matches(comparison, comparison->argument, text, i % 2 ? &found : NULL, &work);
        struct rule_mask candidates;
        prefilter_scan(prefilter, text, &candidates);
        /* In the corners of their syntax RE2 and PCRE2 differ, and RE2's reading stands. */
        int expected = work_ran_out(&work) || invention->is_wild ? UNKNOWN : plain_verdict(condition, comparison, text);
        bool agrees = expected == UNKNOWN || expected == is_met;
        bool is_lost = is_met && !mask_has(&candidates, 0);
        if (!agrees || is_lost) {
            show("argument", comparison->argument);
            show(is_met ? "matches" : "does not match", text);
        }
        REQUIRE(agrees);
        REQUIRE(!is_lost);
        tally->tried++;
        tally->matched += is_met;
        tally->ruled_out += !mask_has(&candidates, 0);
    }
    prefilter_destroy(prefilter);
    waf_set_release(set);
}

/* Without the matches, which the two ways find in different orders. NULL if work ran out. */
static char *verdicts_of(const struct waf_plan *plan, const struct waf_request *request, int64_t work)
{
    struct arena arena = arena_with_limit(ROOM_FOR_VERDICTS);
    struct waf_result result;
    waf_inspect(plan, bytes_of_field(id_of(SET_ID)), request, &work, &arena, &result);
    describe_result(&result, true);
    char *verdicts = result.is_exhausted ? NULL : strdup(describe_result(&result, false));
    arena_clear(&arena);
    return verdicts;
}

void hold_set_to_promises(struct invention *invention, struct bytes entry, struct tally *tally)
{
    struct waf_problem problem;
    struct waf_set *set = waf_set_load(entry, &problem);
    REQUIRE(!set == (problem.reason[0] != '\0'));
    if (!set)
        return;
    const Selvedge__Execute *execute = invent_execute(invention);
    struct waf_plan *sieving = waf_plan_make(set, execute);
    struct waf_plan *plain = waf_plan_make(set, execute);
    plain->sieved = (struct rule_mask){0};
    for (size_t i = 0; i < REQUESTS_PER_SET; i++) {
        struct waf_request request = invent_request(invention);
        char *expected = verdicts_of(plain, &request, INT64_MAX);
        char *found =
            verdicts_of(sieving, &request, choose(invention, 8) == 7 ? choose(invention, 256) * 20 : INT64_MAX);
        REQUIRE(!expected || !found || strcmp(expected, found) == 0);
        tally->tried += expected && found;
        tally->matched += expected && found && *found;
        free(expected);
        free(found);
    }
    waf_plan_free(sieving);
    waf_plan_free(plain);
    waf_set_release(set);
}
