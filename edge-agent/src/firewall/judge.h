/*
 * Takes one request through the steps that firewall.proto lists. It knows no socket, no store and no clock.
 *
 * If origins may read its path in several ways, it must pass those steps with each reading in turn. A zone's settings
 * keep no reading from the operator's or the organization's rules, and no address from the operator's. Nor do its
 * rewrites hide from either what the visitor asked for.
 */
#pragma once

#include "firewall/counters.h"
#include "firewall/normalize.h"
#include "firewall/policy.h"
#include "stats/events.h"

enum {
    FIREWALL_BODY_PREFIX = 128 * 1024,
    RATIONS_IN_A_BUDGET = 100,
};

struct judgement;

/* What a judgement asks of whoever runs it. What these find need last only until the present call here returns. */
struct firewall_host {
    /* The packed AccessRule with exactly this target, and the packed List. Each fails if there is none. */
    bool (*find_access_rule)(struct judgement *judgement, enum firewall_scope scope, struct bytes target,
                             struct bytes *packed);
    bool (*find_list)(struct judgement *judgement, struct bytes id, struct bytes *packed);
    struct waf_set *(*find_managed_set)(struct judgement *judgement, struct bytes id);

    /* Asked only when a challenge is due. */
    Selvedge__Verdict__Passage (*find_passage)(struct judgement *judgement);
    void (*report)(struct judgement *judgement, const struct verdict *verdict);

    /* These two may be NULL. The second hears of each rule that is tried. */
    struct rule_certificate (*describe_certificate)(struct judgement *judgement);
    void (*trace)(struct judgement *judgement, Selvedge__Verdict__Source source, struct bytes ruleset_id,
                  struct bytes rule_id, bool has_matched);
};

enum ruling {
    RULING_PASS,
    RULING_BLOCK,
    RULING_CHALLENGE,
    RULING_WANTS_BODY,  /* Put the prefix into the facts, and call again. No rule is applied twice. */
    RULING_UNAVAILABLE, /* A managed set is missing, or memory is. The request must not go on. */
    RULING_OVER_RATION, /* It needs more work than its ration. It must not go on either. */
};

/* What has been skipped of one scope's steps. */
struct exemptions {
    unsigned sources;             /* A set. */
    const Selvedge__Skip **skips; /* Those that name managed sets or rules. */
    size_t skip_count;
};

/* Zero it and set the first group. It must not move. */
struct judgement {
    const struct firewall_host *host;
    struct firewall_policy *policies[SCOPE_COUNT]; /* NULL where a scope has none. */
    struct counters *counters;
    const uint8_t *zone_id;
    uint64_t now;             /* In milliseconds, on the counters' clock. Set it before each call. */
    struct arena *arena;      /* For the little that lasts from one call to the next. */
    struct rule_facts facts;  /* From `request` on. */
    struct ip_address relay;  /* The zone's own trusted proxy, if one named the client. Otherwise of no length. */
    bool heeds_only_blocks;   /* Of the operator and of access rules: the request is for one of the edge's endpoints. */
    bool heeds_only_operator; /* A redirect will answer the request. */
    bool is_rationed;         /* It gets a hundredth of each budget. May be set before any call, and must then stay. */
    bool is_cache_hit;        /* Set it before the response is seen. */
    unsigned sources_off;     /* A set: the steps that the operator has switched off. */
    unsigned earlier_threat_score; /* From blocks that the counters have not seen, as in a trial. */

    /* With RULING_BLOCK. */
    const Selvedge__BlockResponse *response; /* NULL for the edge's own page. */
    uint32_t retry_after;                    /* Seconds, or 0 unless a rate limit was exceeded. */

    struct bytes before_rewrite; /* For rules. These two are empty unless a rule has rewritten the target. */
    struct bytes after_rewrite;  /* For the origin. */

    /* A path that keeps to RFC 3986 comes before its merged ones. Those from before a rewrite come last. */
    struct bytes readings[1 + 2 * READING_COUNT];
    size_t reading_count; /* 0 until it has begun. */
    size_t first_merged;
    size_t zone_reading_count; /* The rest are only for the operator and the organization. */
    struct deeds *deeds;       /* NULL if no rule is tried twice. */
    size_t reading;
    size_t step;
    size_t position;
    struct exemptions exemptions[SCOPE_COUNT];
    struct late_count *late_counts;
    int64_t managed_work;
    bool has_reported_exhaustion;
    struct rule_run *runs[SCOPE_COUNT];
};

/* Before it is judged. */
void firewall_note_rewrite(struct judgement *judgement, struct normal_target target);

/* What managed rules inspect: the target as it was sent, or as a rule has rewritten it. */
struct bytes firewall_inspected_target(const struct judgement *judgement);

enum ruling firewall_judge(struct judgement *judgement);

/* How much of its budgets is gone, in units of about a nanosecond. */
uint64_t firewall_work_spent(const struct judgement *judgement);

/* From 0 to 100. It grows with how often the client has lately been blocked in this zone. */
unsigned threat_score(struct judgement *judgement);

/* After RULING_PASS: whether the response has a part to play. If so, the facts must stay as they are until it comes. */
bool firewall_awaits_response(const struct judgement *judgement);

/* Counts the origin's response, and takes the scores out of it. */
void firewall_see_response(struct judgement *judgement, struct http_response *response);
