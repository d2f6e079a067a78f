#include "judging_laws.h"

#include "../support/sample.h"
#include "firewall/trial_entries.h"
#include "firewall/trial_visit.h"

struct court {
    const struct trial_entries *entries;
    bool is_like_the_proxy;
    uint64_t record; /* A hash of the verdicts and rulings, in order. */
    unsigned rulings;
    bool has_run_out;

    struct judgement judgement;
    const Selvedge__Visit *visit;
};

static struct court *court_of(struct judgement *judgement)
{
    return CONTAINER_OF(judgement, struct court, judgement);
}

static void note(struct court *court, uint64_t number)
{
    court->record = bytes_hash(bytes_of(&number, sizeof number), court->record);
}

static bool find(struct judgement *judgement, enum firewall_scope scope, uint8_t kind, struct bytes rest,
                 struct bytes *packed)
{
    const struct trial_entry *entry = trial_entries_find(court_of(judgement)->entries, scope, kind, rest);
    *packed = entry ? entry->value : BYTES("");
    return entry;
}

static bool find_access_rule(struct judgement *judgement, enum firewall_scope scope, struct bytes target,
                             struct bytes *packed)
{
    return find(judgement, scope, KIND_ACCESS_RULE, target, packed);
}

static bool find_list(struct judgement *judgement, struct bytes id, struct bytes *packed)
{
    return find(judgement, SCOPE_ORGANIZATION, KIND_LIST, id, packed);
}

static struct waf_set *find_managed_set(struct judgement *judgement, struct bytes id)
{
    return trial_entries_find(court_of(judgement)->entries, SCOPE_PLATFORM, KIND_MANAGED_SET, id)->set;
}

static Selvedge__Verdict__Passage find_passage(struct judgement *judgement)
{
    return court_of(judgement)->visit->has_clearance ? SELVEDGE__VERDICT__PASSAGE__BY_CLEARANCE
                                                     : SELVEDGE__VERDICT__PASSAGE__NOT_PASSED;
}

static void report(struct judgement *judgement, const struct verdict *verdict)
{
    struct court *court = court_of(judgement);
    court->has_run_out |= verdict->source == SELVEDGE__VERDICT__SOURCE__WORK_BUDGET;
    note(court, bytes_hash(verdict->rule_id, (uint64_t)verdict->source << 8 | verdict->action));
}

static void ignore_step(struct judgement *judgement, Selvedge__Verdict__Source source, struct bytes ruleset_id,
                        struct bytes rule_id, bool has_matched)
{
    (void)judgement, (void)source, (void)ruleset_id, (void)rule_id, (void)has_matched;
}

static enum ruling judge(struct court *court)
{
    struct rule_facts *facts = &court->judgement.facts;
    struct rule_facts whole = *facts;
    /* Only a made-up visit can have a body that its head does not announce. */
    if (court->is_like_the_proxy && facts->request->body.follows) {
        facts->has_body = facts->is_body_truncated = false;
        facts->body = (struct bytes){0};
    }
    enum ruling ruling = firewall_judge(&court->judgement);
    court->rulings |= 1U << ruling;
    if (ruling != RULING_WANTS_BODY)
        return ruling;
    REQUIRE(!facts->has_body);
    facts->has_body = true;
    facts->is_body_truncated = whole.is_body_truncated;
    facts->body = whole.body;
    return firewall_judge(&court->judgement);
}

static void respond(struct judgement *judgement)
{
    struct http_field fields[] = {{BYTES("Content-Type"), BYTES("a/b"), FIELD_CONTENT_TYPE},
                                  {BYTES("Score"), BYTES("2"), FIELD_OTHER}};
    struct http_response response = {
        .status = 200, .fields = {fields, COUNT_OF(fields), COUNT_OF(fields), FIELD_CONTENT_TYPE | FIELD_OTHER}};
    firewall_see_response(judgement, &response);
}

static void hear(struct court *court)
{
    struct judgement *judgement = &court->judgement;
    struct http_request request;
    struct normal_target normal;
    if (!trial_read_visit(court->visit, judgement->arena, &request, &judgement->facts) ||
        normalize_target(request.target, firewall_merges_slashes(judgement->policies[SCOPE_ZONE]), judgement->arena,
                         &normal) != NORMALIZED)
        return;
    request.target = normal.for_origin;
    judgement->facts.target = normal.for_rules;
    enum ruling ruling = judge(court);
    REQUIRE(ruling == RULING_PASS || ruling == RULING_BLOCK || ruling == RULING_CHALLENGE);
    REQUIRE(ruling == RULING_BLOCK || (!judgement->response && !judgement->retry_after));
    note(court, (uint64_t)judgement->retry_after << 8 | ruling);
    if (ruling == RULING_PASS && firewall_awaits_response(judgement))
        respond(judgement);
}

static void sit(struct court *court, const Selvedge__Trial *trial)
{
    const struct firewall_host host = {
        .find_access_rule = find_access_rule,
        .find_list = find_list,
        .find_managed_set = find_managed_set,
        .find_passage = find_passage,
        .report = report,
        .trace = court->is_like_the_proxy ? NULL : ignore_step,
    };
    /* One set, so that which counter makes way does not depend on the table's secret. */
    struct counters *counters = counters_map(1);
    REQUIRE(counters);
    for (size_t i = 0; i < trial->n_visits; i++) {
        struct arena arena = arena_with_limit(64 << 20);
        court->visit = trial->visits[i];
        court->judgement =
            (struct judgement){.host = &host, .counters = counters, .zone_id = platform_scope_id, .arena = &arena};
        memcpy(court->judgement.policies, court->entries->policies, sizeof court->entries->policies);
        hear(court);
        arena_clear(&arena);
    }
    counters_unmap(counters);
}

bool require_judging_laws(const Selvedge__Trial *trial, unsigned *seen)
{
    struct trial_entries entries = {0};
    struct firewall_fault fault = {0};
    bool are_loaded = trial_entries_load(&entries, trial, &fault);
    REQUIRE(are_loaded || fault.reason[0]);
    if (are_loaded) {
        struct court thorough = {.entries = &entries};
        struct court proxy = {.entries = &entries, .is_like_the_proxy = true};
        sit(&thorough, trial);
        sit(&proxy, trial);
        /* After a pause some work is done again, so the budget may end elsewhere. */
        REQUIRE(thorough.record == proxy.record || thorough.has_run_out || proxy.has_run_out);
        *seen |= proxy.rulings;
    }
    trial_entries_clear(&entries);
    return are_loaded;
}
