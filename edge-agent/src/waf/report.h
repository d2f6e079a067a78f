/* Turns the rules that matched into verdicts. */
#pragma once

#include "waf/chain.h"

struct report {
    struct inspection *inspection;
    const struct waf_plan *plan;
    struct arena *arena; /* The caller's. */
    struct waf_result *result;
    struct counted {
        const Selvedge__ManagedRule *rule;
        struct outcome outcome;
    } counted[WAF_MAX_MATCHES]; /* The first rules that added to the score. Most scores are never reported. */
    size_t counted_count;
    struct waf_verdict judged;
    struct waf_verdict challenge;
    struct waf_verdict block;
};

void report_rule(struct report *report, size_t rule, struct outcome outcome);

/* Judges the score, and completes the result. */
void report_finish(struct report *report);
