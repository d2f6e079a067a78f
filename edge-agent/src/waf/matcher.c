#include "waf/matcher.h"

#include "base/writer.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>

enum {
    COST_OF_A_SEARCH = 40,
    COST_OF_A_BYTE = 1,
    COST_OF_A_BACKTRACKING_STEP = 8,
    MAX_BACKTRACKING_KIB = 4096,
    MOST_GROWTH = 7, /* Of a pattern, on its way to RE2. */
};

struct backtracker {
    pcre2_code *code;
    pcre2_match_context *context;
};

struct progress {
    struct work *work;
    size_t position;
};

/* For the escapes that RE2 takes, but reads otherwise than PCRE does. The members of a class, or NULL. */
static const char *members_for_escape(uint8_t letter)
{
    switch (letter) {
    case 's':
        return "[:space:]";
    case 'S':
        return "[:^space:]";
    case 'v':
        return "\\x85\\n-\\r";
    default:
        return NULL;
    }
}

/* Fails for the rare syntax that would hide where classes start and end. */
static bool translate(struct bytes source, struct writer *out)
{
    write_text(out, "(?m)");
    size_t first_member = 0; /* Of the class that is open. */
    for (size_t at = 0; at < source.length; at++) {
        struct bytes rest = bytes_after(source, at);
        if (bytes_start_with(rest, BYTES("\\Q")) || (first_member && bytes_start_with(rest, BYTES("[:"))))
            return false;
        if (rest.data[0] == '\\' && rest.length > 1) {
            const char *members = members_for_escape(source.data[++at]);
            write_text(out, members && !first_member ? "[" : "");
            write_bytes(out, members ? bytes_of_text(members) : bytes_of(rest.data, 2));
            write_text(out, members && !first_member ? "]" : "");
            continue;
        }
        if (rest.data[0] == '[' && !first_member)
            first_member = at + (bytes_start_with(rest, BYTES("[^")) ? 2 : 1);
        else if (rest.data[0] == ']' && at > first_member)
            first_member = 0;
        write_u8(out, rest.data[0]);
    }
    return !out->overflowed;
}

static struct pattern *compile_linear(struct bytes source, struct pattern_options options)
{
    size_t room = source.length * MOST_GROWTH + sizeof "(?m)";
    uint8_t *buffer = malloc(room);
    struct writer translated = writer_on(buffer, room);
    char reason[PATTERN_REASON_SIZE];
    options.dot_matches_newline = true;
    struct pattern *pattern =
        buffer && translate(source, &translated) ? pattern_compile(writer_bytes(&translated), options, reason) : NULL;
    free(buffer);
    return pattern;
}

bool matcher_compile(struct matcher *matcher, struct bytes source, struct pattern_options options,
                     char reason[PATTERN_REASON_SIZE])
{
    *matcher = (struct matcher){0};
    reason[0] = '\0';
    /* The second is how rule sets capture a whole value, and it runs on every header. */
    if (!source.length || bytes_equal(source, BYTES("^.*$")) || (matcher->linear = compile_linear(source, options)))
        return true;

    struct backtracker *backtracker = matcher->backtracker = calloc(1, sizeof *backtracker);
    if (!backtracker || !(backtracker->context = pcre2_match_context_create(NULL)))
        return false;
    pcre2_set_heap_limit(backtracker->context, MAX_BACKTRACKING_KIB);
    /* PCRE2's own limit starts afresh at each position of a text, so steps are counted by callouts. */
    uint32_t flags = PCRE2_DOTALL | PCRE2_MULTILINE | PCRE2_NEVER_UTF | PCRE2_NEVER_UCP | PCRE2_AUTO_CALLOUT |
                     (options.ignores_case ? PCRE2_CASELESS : 0);
    int error;
    size_t offset;
    backtracker->code = pcre2_compile(source.data, source.length, flags, &error, &offset, NULL);
    if (!backtracker->code)
        pcre2_get_error_message(error, (uint8_t *)reason, PATTERN_REASON_SIZE);
    return backtracker->code != NULL;
}

void matcher_destroy(struct matcher *matcher)
{
    pattern_destroy(matcher->linear);
    if (matcher->backtracker) {
        pcre2_code_free(matcher->backtracker->code);
        pcre2_match_context_free(matcher->backtracker->context);
        free(matcher->backtracker);
    }
}

static int on_step(pcre2_callout_block *step, void *context)
{
    struct progress *progress = context;
    size_t advance = step->current_position > progress->position ? step->current_position - progress->position : 0;
    progress->position = step->current_position;
    return work_spend(progress->work, COST_OF_A_BACKTRACKING_STEP + advance) ? 0 : PCRE2_ERROR_CALLOUT;
}

static enum pattern_result backtrack(const struct backtracker *backtracker, struct bytes text, struct bytes *groups,
                                     size_t count, struct work *work)
{
    pcre2_match_data *match = pcre2_match_data_create(PATTERN_MAX_GROUPS, NULL);
    if (!match)
        return PATTERN_FAILED;
    struct progress progress = {.work = work};
    pcre2_set_callout(backtracker->context, on_step, &progress);
    const uint8_t *subject = text.data ? text.data : (const uint8_t *)"";
    int outcome = pcre2_match(backtracker->code, subject, text.length, 0, 0, match, backtracker->context);
    pcre2_set_callout(backtracker->context, NULL, NULL);
    size_t filled = outcome == 0 ? PATTERN_MAX_GROUPS : (size_t)outcome;
    const size_t *bounds = pcre2_get_ovector_pointer(match);
    for (size_t i = 0; outcome >= 0 && i < count; i++, bounds += 2) {
        bool took_part = i < filled && bounds[0] != PCRE2_UNSET && bounds[0] <= bounds[1];
        groups[i] = took_part ? bytes_of(subject + bounds[0], bounds[1] - bounds[0]) : (struct bytes){0};
    }
    pcre2_match_data_free(match);
    return outcome >= 0 ? PATTERN_FOUND : outcome == PCRE2_ERROR_NOMATCH ? PATTERN_ABSENT : PATTERN_FAILED;
}

bool matcher_find(const struct matcher *matcher, struct bytes text, struct bytes *groups, size_t count,
                  struct work *work)
{
    if (!work_spend(work, COST_OF_A_SEARCH + text.length * COST_OF_A_BYTE))
        return false;
    if (!matcher->linear && !matcher->backtracker) {
        for (size_t i = 0; i < count; i++)
            groups[i] = i ? (struct bytes){0} : text;
        return true;
    }
    enum pattern_result result = matcher->linear ? pattern_find(matcher->linear, text, groups, count)
                                                 : backtrack(matcher->backtracker, text, groups, count, work);
    if (result == PATTERN_FAILED)
        work_abandon(work);
    return result == PATTERN_FOUND;
}
