#include "waf/matcher.h"

#include "waf/backtracker.h"
#include "waf/dialect.h"

enum {
    COST_OF_A_SEARCH = 40,
    COST_OF_A_BYTE = 1,
};

bool matcher_compile(struct matcher *matcher, struct bytes source, struct pattern_options options,
                     char reason[PATTERN_REASON_SIZE])
{
    *matcher = (struct matcher){0};
    /* The second is how rule sets capture a whole value, and it runs on every header. */
    return !source.length || bytes_equal(source, BYTES("^.*$")) ||
           (matcher->linear = compile_exactly(source, options)) ||
           (matcher->backtracker = backtracker_compile(source, options, reason));
}

void matcher_destroy(struct matcher *matcher)
{
    pattern_destroy(matcher->linear);
    backtracker_destroy(matcher->backtracker);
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
                                                 : backtracker_find(matcher->backtracker, text, groups, count, work);
    if (result == PATTERN_FAILED)
        work_abandon(work);
    return result == PATTERN_FOUND;
}
