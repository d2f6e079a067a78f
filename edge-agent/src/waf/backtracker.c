#include "waf/backtracker.h"

#include "waf/dialect.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>

enum {
    COST_OF_A_STEP = 8,
    COST_OF_A_SCOUTING = 200,
    MAX_HEAP_KIB = 4096,
    STARTS_PER_SCOUTING = 16,
};

struct backtracker {
    pcre2_code *code;
    pcre2_match_context *context;
    struct pattern *scout; /* NULL if RE2 refuses the looser form too. */
};

struct progress {
    struct work *work;
    size_t position;
    size_t allowed;
};

struct backtracker *backtracker_compile(struct bytes source, struct pattern_options options,
                                        char reason[PATTERN_REASON_SIZE])
{
    reason[0] = '\0';
    struct backtracker *backtracker = calloc(1, sizeof *backtracker);
    if (!backtracker || !(backtracker->context = pcre2_match_context_create(NULL))) {
        free(backtracker);
        return NULL;
    }
    pcre2_set_heap_limit(backtracker->context, MAX_HEAP_KIB);
    /* PCRE2's own limit starts afresh at each position of a text, so steps are counted by callouts. */
    uint32_t flags = PCRE2_DOTALL | PCRE2_MULTILINE | PCRE2_NEVER_UTF | PCRE2_NEVER_UCP | PCRE2_AUTO_CALLOUT |
                     PCRE2_USE_OFFSET_LIMIT | (options.ignores_case ? PCRE2_CASELESS : 0);
    int error;
    size_t offset;
    if (!(backtracker->code = pcre2_compile(source.data, source.length, flags, &error, &offset, NULL))) {
        pcre2_get_error_message(error, (uint8_t *)reason, PATTERN_REASON_SIZE);
        backtracker_destroy(backtracker);
        return NULL;
    }
    backtracker->scout = compile_loosely(source, options);
    return backtracker;
}

void backtracker_destroy(struct backtracker *backtracker)
{
    if (!backtracker)
        return;
    pattern_destroy(backtracker->scout);
    pcre2_code_free(backtracker->code);
    pcre2_match_context_free(backtracker->context);
    free(backtracker);
}

static bool pay(struct progress *progress, size_t cost)
{
    return !__builtin_sub_overflow(progress->allowed, cost, &progress->allowed) && work_spend(progress->work, cost);
}

static int on_step(pcre2_callout_block *step, void *context)
{
    struct progress *progress = context;
    size_t advance = step->current_position > progress->position ? step->current_position - progress->position : 0;
    progress->position = step->current_position;
    return pay(progress, COST_OF_A_STEP + advance) ? 0 : PCRE2_ERROR_CALLOUT;
}

/* Returns as pcre2_match does. */
static int search(const struct backtracker *backtracker, struct bytes text, pcre2_match_data *match,
                  struct progress *progress)
{
    if (!backtracker->scout)
        return pcre2_match(backtracker->code, text.data, text.length, 0, 0, match, backtracker->context);
    /* The scout cannot see what stands before `from`. That start has been tried, and for no later one does it matter.
     */
    for (size_t from = 0;;) {
        struct bytes place;
        enum pattern_result result = pattern_find(backtracker->scout, bytes_after(text, from), &place, 1);
        if (result != PATTERN_FOUND)
            return result == PATTERN_ABSENT ? PCRE2_ERROR_NOMATCH : PCRE2_ERROR_NOMEMORY;
        if (!pay(progress, COST_OF_A_SCOUTING + place.length))
            return PCRE2_ERROR_CALLOUT;
        size_t start = progress->position = (size_t)(place.data - text.data);
        from = start + STARTS_PER_SCOUTING;
        pcre2_set_offset_limit(backtracker->context, from);
        int outcome = pcre2_match(backtracker->code, text.data, text.length, start, 0, match, backtracker->context);
        if (outcome != PCRE2_ERROR_NOMATCH || from >= text.length)
            return outcome;
    }
}

enum pattern_result backtracker_find(const struct backtracker *backtracker, struct bytes text, struct bytes *groups,
                                     size_t count, struct work *work)
{
    pcre2_match_data *match = pcre2_match_data_create(PATTERN_MAX_GROUPS, NULL);
    if (!match)
        return PATTERN_FAILED;
    text = text.data ? text : BYTES("");
    struct progress progress = {.work = work, .allowed = work_allowed_on(text)};
    pcre2_set_callout(backtracker->context, on_step, &progress);
    int outcome = search(backtracker, text, match, &progress);
    pcre2_set_callout(backtracker->context, NULL, NULL);
    size_t filled = outcome == 0 ? PATTERN_MAX_GROUPS : (size_t)outcome;
    const size_t *bounds = pcre2_get_ovector_pointer(match);
    for (size_t i = 0; outcome >= 0 && i < count; i++, bounds += 2) {
        bool took_part = i < filled && bounds[0] != PCRE2_UNSET && bounds[0] <= bounds[1];
        groups[i] = took_part ? bytes_of(text.data + bounds[0], bounds[1] - bounds[0]) : (struct bytes){0};
    }
    pcre2_match_data_free(match);
    return outcome >= 0 ? PATTERN_FOUND : outcome == PCRE2_ERROR_NOMATCH ? PATTERN_ABSENT : PATTERN_FAILED;
}
