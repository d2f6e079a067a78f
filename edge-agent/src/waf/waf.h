/* The engine for managed rules. It knows neither sockets nor the store, and keeps nothing from one request to the next.
 */
#pragma once

#include "base/arena.h"
#include "http/message.h"
#include "proto/firewall.pb-c.h"

enum {
    WAF_ID_LENGTH = 16,
    WAF_MAX_VERDICTS = 8,
    WAF_MAX_MATCHES = 16, /* In one verdict. */
    WAF_MAX_FIELD = 128,
    WAF_MAX_TEXT = 128,
};

/* What one request may spend on all its managed sets together. A unit is about a nanosecond. */
#define WAF_WORK_BUDGET INT64_C(200000000)

/* A ManagedSet, checked and compiled. Counted by reference. */
struct waf_set;

/* A set with the overrides and profiles of one Execute resolved: a few hundred bytes. */
struct waf_plan;

struct waf_problem {
    char reason[256];
    bool lacked_memory; /* Then the entry may well be sound. */
    bool is_in_rule;
    uint8_t rule_id[WAF_ID_LENGTH];
};

/* `entry` is untrusted, and no pointer into it is kept. NULL if there is a problem. */
struct waf_set *waf_set_load(struct bytes entry, struct waf_problem *problem);
void waf_set_release(struct waf_set *set);

/* Holds a reference to `set` and nothing of `execute`. Rules, categories and profiles that the set lacks are passed
 * over, since a set changes apart from the zones that use it. NULL if memory runs out. */
struct waf_plan *waf_plan_make(struct waf_set *set, const Selvedge__Execute *execute);
void waf_plan_free(struct waf_plan *plan);
const struct waf_set *waf_plan_set(const struct waf_plan *plan);

/* Whether any rule that the plan runs looks at the body. */
bool waf_plan_reads_body(const struct waf_plan *plan);

struct waf_request {
    struct bytes method;
    struct bytes target;          /* The path and the query, as they arrived. */
    struct bytes normalized_path; /* As the origin gets it, still percent-encoded. May be left empty. */
    struct bytes version;         /* As in HTTP/1.1 or HTTP/2. */
    struct bytes client_address;  /* As text. */
    /* The visitor's own, with Host, Content-Length and Transfer-Encoding if it sent them. `kind` is not read. */
    const struct http_field *headers;
    size_t header_count;
    struct bytes body;
    bool body_is_cut;
    /* The SKIP rules that matched. Their `managed_sets`, `rules` and `fields` are heeded here. */
    const Selvedge__Skip *const *skips;
    size_t skip_count;
};

struct waf_match {
    struct bytes rule_id;
    struct bytes field; /* As in ARGS:note. */
    struct bytes text;  /* With credentials masked. */
    uint32_t score;
};

struct waf_verdict {
    struct bytes rule_id; /* The judge's, or that of a rule which acted by itself or was only to log. */
    Selvedge__Action action;
    uint32_t score; /* This and the threshold are 0 but for the judge. */
    uint32_t threshold;
    struct waf_match *matches;
    size_t match_count;
};

/* Any LOG verdicts come first, then at most one challenge, then at most one BLOCK. */
struct waf_result {
    struct waf_verdict verdicts[WAF_MAX_VERDICTS];
    size_t verdict_count;
    bool is_exhausted; /* Work or memory ran out. The verdicts are those reached until then. */
};

/* Takes what it spends from `work`. All that the result points to is in `arena`, of which it needs at most 48 KiB, and
 * none unless there is a verdict. */
void waf_inspect(const struct waf_plan *plan, struct bytes set_id, const struct waf_request *request, int64_t *work,
                 struct arena *arena, struct waf_result *result);
