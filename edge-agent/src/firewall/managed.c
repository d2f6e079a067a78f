#include "firewall/steps.h"
#include "store/format.h"

enum {
    MAX_DIGITS = 20,
    /* Making a plan passes over the set's rules once, and again for each override. Estimates, for a thousand rules. */
    PLAN_COST = 20000,
    CATEGORY_OVERRIDE_COST = 50000,
    RULE_OVERRIDE_COST = 3000,
};

/* Gives the rule a plan for the set as it now is. Fails only if there is no work left to make one. */
static bool renew_plan(struct judgement *judgement, struct firewall_rule *rule)
{
    const Selvedge__Execute *execute = rule->message->execute;
    struct waf_set *set = judgement->host->find_managed_set(judgement, bytes_of_field(execute->set_id));
    if (rule->plan && waf_plan_set(rule->plan) == set)
        return true;
    if (set && judgement->managed_work < 0)
        return false;
    if (rule->plan)
        waf_plan_free(rule->plan);
    rule->plan = set ? waf_plan_make(set, execute) : NULL;
    judgement->managed_work -=
        (int64_t)(PLAN_COST + CATEGORY_OVERRIDE_COST * execute->n_categories + RULE_OVERRIDE_COST * execute->n_rules);
    return true;
}

/* Managed rules also look at the fields that the request holds as members. */
static bool list_headers(const struct http_request *request, struct arena *arena, struct waf_request *inspected)
{
    struct http_fields fields = {.capacity = request->fields.count + 2};
    size_t room = request->host.length + 1 + request->port.length + MAX_DIGITS;
    struct writer text = writer_on(arena_allocate(arena, room), room);
    if (!text.data || !(fields.items = arena_allocate(arena, fields.capacity * sizeof *fields.items)))
        return false;
    write_bytes(&text, request->host);
    if (request->port.length)
        write_u8(&text, ':');
    write_bytes(&text, request->port);
    struct bytes host = writer_bytes(&text);
    http_fields_add(&fields, FIELD_HOST, BYTES("Host"), host);
    for (const struct http_field *field = request->fields.items; fields.count <= request->fields.count; field++)
        fields.items[fields.count++] = *field;

    if (request->body.has_length) {
        write_decimal(&text, request->body.length);
        http_fields_add(&fields, FIELD_CONTENT_LENGTH, BYTES("Content-Length"),
                        bytes_after(writer_bytes(&text), host.length));
    } else if (request->body.follows) {
        http_fields_add(&fields, FIELD_TRANSFER_ENCODING, BYTES("Transfer-Encoding"), BYTES("chunked"));
    }
    inspected->headers = fields.items;
    inspected->header_count = fields.count;
    return true;
}

static enum ruling pronounce_finding(struct judgement *judgement, const Selvedge__Rule *executor,
                                     const struct waf_verdict *found)
{
    struct match matches[WAF_MAX_MATCHES];
    for (size_t i = 0; i < found->match_count; i++)
        matches[i] = (struct match){
            .rule_id = found->matches[i].rule_id,
            .field = found->matches[i].field,
            .text = found->matches[i].text,
            .whole = found->matches[i].text,
            .score = found->matches[i].score,
        };
    struct verdict verdict = {
        .source = SELVEDGE__VERDICT__SOURCE__MANAGED_RULE,
        .action = found->action,
        .ruleset_id = bytes_of_field(executor->execute->set_id),
        .rule_id = found->rule_id,
        .executor_id = bytes_of_field(executor->id),
        .matches = matches,
        .match_count = found->match_count,
        .score = found->score,
        .threshold = found->threshold,
    };
    return pronounce(judgement, &verdict);
}

enum ruling judge_managed(struct judgement *judgement, const struct placed_rule *placed)
{
    if (!renew_plan(judgement, placed->rule))
        return pronounce_exhaustion(judgement, placed);
    const struct waf_plan *plan = placed->rule->plan; /* NULL if the set is missing, or memory is. */
    if (!plan)
        return RULING_UNAVAILABLE;
    if (lacks_body(judgement) && waf_plan_reads_body(plan))
        return RULING_WANTS_BODY;
    /* A set decodes the path by itself, so it would find the same again unless other skips apply. */
    const struct exemptions *exemptions = &judgement->exemptions[placed->scope];
    if (!deed_is_new(judgement->deeds, placed->rule,
                     bytes_of(exemptions->skips, exemptions->skip_count * sizeof(Selvedge__Skip *))))
        return RULING_PASS;

    const struct rule_facts *facts = &judgement->facts;
    char address[INET6_ADDRSTRLEN];
    struct waf_request request = {
        .method = facts->request->method,
        .target = firewall_inspected_target(judgement),
        .normalized_path = normalized_path(judgement, placed->scope),
        .version = facts->version,
        .client_address = bytes_of_text(ip_address_format(&facts->client, address)),
        .body = facts->body,
        .body_is_cut = facts->is_body_truncated,
        .skips = exemptions->skips,
        .skip_count = exemptions->skip_count,
    };
    if (!list_headers(facts->request, facts->arena, &request))
        return pronounce_exhaustion(judgement, placed);

    struct bytes set_id = bytes_of_field(placed->rule->message->execute->set_id);
    struct waf_result result;
    waf_inspect(plan, set_id, &request, &judgement->managed_work, facts->arena, &result);
    enum ruling ruling = RULING_PASS;
    for (size_t i = 0; i < result.verdict_count && ruling == RULING_PASS; i++)
        ruling = pronounce_finding(judgement, placed->rule->message, &result.verdicts[i]);
    return ruling == RULING_PASS && result.is_exhausted ? pronounce_exhaustion(judgement, placed) : ruling;
}
