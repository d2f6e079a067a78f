#include "firewall/trial.h"

#include "base/unpack.h"
#include "firewall/judge.h"
#include "firewall/normalize.h"
#include "firewall/trial_entries.h"
#include "firewall/trial_visit.h"
#include "store/format.h"

#define TRIAL_LIMIT ((size_t)2 << 30)

enum {
    VISIT_LIMIT = 64 << 20,
    MAX_VERDICT_SIZE = 64 * 1024,
    COUNTERS_PER_VISIT = 64, /* So that they hardly ever push one another out. */
};

struct hearing {
    struct judgement judgement;
    const struct trial_entries *entries;
    const Selvedge__Visit *visit;
    Selvedge__TrialOutcome outcome;
    bool lacked_room;
};

static struct hearing *hearing_of(struct judgement *judgement)
{
    return CONTAINER_OF(judgement, struct hearing, judgement);
}

static bool take_value(const struct trial_entry *entry, struct bytes *packed)
{
    if (entry)
        *packed = entry->value;
    return entry;
}

static bool find_access_rule(struct judgement *judgement, enum firewall_scope scope, struct bytes target,
                             struct bytes *packed)
{
    return take_value(trial_entries_find(hearing_of(judgement)->entries, scope, KIND_ACCESS_RULE, target), packed);
}

static bool find_list(struct judgement *judgement, struct bytes id, struct bytes *packed)
{
    return take_value(trial_entries_find(hearing_of(judgement)->entries, SCOPE_ORGANIZATION, KIND_LIST, id), packed);
}

static struct waf_set *find_managed_set(struct judgement *judgement, struct bytes id)
{
    return trial_entries_find(hearing_of(judgement)->entries, SCOPE_PLATFORM, KIND_MANAGED_SET, id)->set;
}

static Selvedge__Verdict__Passage find_passage(struct judgement *judgement)
{
    return hearing_of(judgement)->visit->has_clearance ? SELVEDGE__VERDICT__PASSAGE__BY_CLEARANCE
                                                       : SELVEDGE__VERDICT__PASSAGE__NOT_PASSED;
}

/* An array of pointers with room for one more. It moves whenever `count` is a power of two. NULL without room. */
static void *grown(struct arena *arena, void *items, size_t count)
{
    if (count & (count - 1))
        return items;
    void *larger = arena_allocate(arena, (count ? 2 * count : 1) * sizeof(void *));
    return larger && count ? memcpy(larger, items, count * sizeof(void *)) : larger;
}

static void keep_verdict(struct judgement *judgement, const struct verdict *verdict)
{
    static uint8_t buffer[MAX_VERDICT_SIZE];
    struct hearing *hearing = hearing_of(judgement);
    Selvedge__TrialOutcome *outcome = &hearing->outcome;
    struct writer packed = writer_on(buffer, sizeof buffer);
    write_verdict(&packed, verdict);
    bool lacked_room;
    Selvedge__Verdict *message =
        unpack(&selvedge__verdict__descriptor, writer_bytes(&packed), judgement->arena, &lacked_room);
    Selvedge__Verdict **verdicts = message ? grown(judgement->arena, outcome->verdicts, outcome->n_verdicts) : NULL;
    hearing->lacked_room |= !verdicts;
    if (verdicts)
        (outcome->verdicts = verdicts)[outcome->n_verdicts++] = message;
}

static ProtobufCBinaryData field_of(struct bytes bytes)
{
    return (ProtobufCBinaryData){bytes.length, (uint8_t *)bytes.data};
}

static void trace(struct judgement *judgement, Selvedge__Verdict__Source source, struct bytes ruleset_id,
                  struct bytes rule_id, bool has_matched)
{
    struct hearing *hearing = hearing_of(judgement);
    Selvedge__TrialOutcome *outcome = &hearing->outcome;
    Selvedge__Step *step = arena_allocate(judgement->arena, sizeof *step);
    Selvedge__Step **steps = step ? grown(judgement->arena, outcome->steps, outcome->n_steps) : NULL;
    hearing->lacked_room |= !steps;
    if (!steps)
        return;
    selvedge__step__init(step);
    step->source = source;
    step->ruleset_id = field_of(ruleset_id);
    step->rule_id = field_of(rule_id);
    step->matched = has_matched;
    (outcome->steps = steps)[outcome->n_steps++] = step;
}

/* As in the proxy, the target stays as it is where no scope has a firewall. */
static enum normalization normalize(struct judgement *judgement, struct bytes target, struct normal_target *normal)
{
    struct firewall_policy *const *policies = judgement->policies;
    *normal = (struct normal_target){target, target};
    if (!policies[SCOPE_PLATFORM] && !policies[SCOPE_ORGANIZATION] && !policies[SCOPE_ZONE])
        return NORMALIZED;
    return normalize_target(target, firewall_merges_slashes(policies[SCOPE_ZONE]), judgement->arena, normal);
}

static void hear(struct hearing *hearing, struct http_request *request, uint64_t microseconds)
{
    struct judgement *judgement = &hearing->judgement;
    struct normal_target normal;
    hearing->outcome.is_stopped = true;
    if (!trial_read_visit(hearing->visit, judgement->arena, request, &judgement->facts) ||
        normalize(judgement, request->target, &normal) != NORMALIZED)
        return;
    request->target = normal.for_origin;
    judgement->facts.target = normal.for_rules;
    if (!judgement->facts.microseconds)
        judgement->facts.microseconds = microseconds;
    judgement->now = judgement->facts.microseconds / 1000;
    judgement->earlier_threat_score = hearing->visit->threat_score;
    enum ruling ruling = firewall_judge(judgement);
    hearing->lacked_room |= ruling == RULING_UNAVAILABLE;
    hearing->outcome.is_stopped = ruling != RULING_PASS;
    hearing->outcome.normalized_target = field_of(normal.for_origin);
}

/* Each outcome is written as a report of its own. One after another, they are one report. */
static bool hear_visits(const Selvedge__Trial *trial, const struct trial_entries *entries, uint64_t microseconds,
                        ProtobufCBuffer *out)
{
    const struct firewall_host host = {
        .find_access_rule = find_access_rule,
        .find_list = find_list,
        .find_managed_set = find_managed_set,
        .find_passage = find_passage,
        .report = keep_verdict,
        .trace = trial->wants_steps ? trace : NULL,
    };
    size_t capacity = trial->n_visits * COUNTERS_PER_VISIT;
    struct counters *counters = counters_map(capacity < COUNTERS_OF_AN_EDGE ? capacity : COUNTERS_OF_AN_EDGE);
    bool has_room = counters;
    for (size_t i = 0; has_room && i < trial->n_visits; i++) {
        struct arena arena = arena_with_limit(VISIT_LIMIT);
        struct hearing hearing = {
            .judgement = {.host = &host, .counters = counters, .zone_id = platform_scope_id, .arena = &arena},
            .entries = entries,
            .visit = trial->visits[i],
            .outcome = SELVEDGE__TRIAL_OUTCOME__INIT,
        };
        memcpy(hearing.judgement.policies, entries->policies, sizeof entries->policies);
        struct http_request request;
        hear(&hearing, &request, microseconds);
        Selvedge__TrialReport part = SELVEDGE__TRIAL_REPORT__INIT;
        part.n_outcomes = 1;
        part.outcomes = (Selvedge__TrialOutcome *[]){&hearing.outcome};
        selvedge__trial_report__pack_to_buffer(&part, out);
        has_room = !hearing.lacked_room;
        arena_clear(&arena);
    }
    counters_unmap(counters);
    return has_room;
}

static void write_refusal(struct firewall_fault *fault, ProtobufCBuffer *out)
{
    Selvedge__Refusal refusal = SELVEDGE__REFUSAL__INIT;
    refusal.reason = fault->reason;
    refusal.rule_id = field_of(bytes_of(fault->rule_id, fault->is_in_rule ? FIREWALL_ID_SIZE : 0));
    refusal.expression = fault->expression;
    refusal.node = fault->node;
    Selvedge__TrialReport whole = SELVEDGE__TRIAL_REPORT__INIT;
    whole.refusal = &refusal;
    selvedge__trial_report__pack_to_buffer(&whole, out);
}

static bool conduct(const Selvedge__Trial *trial, uint64_t microseconds, ProtobufCBuffer *out)
{
    struct trial_entries entries = {0};
    struct firewall_fault fault = {0};
    bool has_room = true;
    if (!trial_entries_load(&entries, trial, &fault)) {
        has_room = !fault.lacked_memory;
        write_refusal(&fault, out);
    } else if (trial->n_visits) {
        has_room = hear_visits(trial, &entries, microseconds, out);
    }
    trial_entries_clear(&entries);
    return has_room;
}

const char *trial_run(struct bytes packed, uint64_t microseconds, ProtobufCBuffer *report)
{
    struct arena arena = arena_with_limit(TRIAL_LIMIT);
    bool lacked_room;
    const Selvedge__Trial *trial = unpack(&selvedge__trial__descriptor, packed, &arena, &lacked_room);
    if (trial)
        lacked_room = !conduct(trial, microseconds, report);
    arena_clear(&arena);
    if (lacked_room)
        return "out of memory";
    return trial ? NULL : "the input is not a Trial";
}
