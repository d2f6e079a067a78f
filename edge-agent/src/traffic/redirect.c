#include "rules/redirect_list.h"
#include "store/format.h"
#include "traffic/spelling.h"
#include "traffic/traffic.h"
#include "traffic/walk.h"

enum {
    COST_OF_FINDING_A_LIST = 500
};

/* Browsers drop white space from an address and read a backslash as a slash, and either could change the host. */
static void write_escaped(struct writer *location, struct bytes text)
{
    write_url_part(location, text, "\\");
}

/* Otherwise a rule that means to stay on the site would send the visitor of `//elsewhere.example` there. */
static struct bytes with_one_leading_slash(struct bytes target)
{
    while (bytes_start_with(target, BYTES("//")))
        target = bytes_after(target, 1);
    return target;
}

static void write_location(struct writer *location, const struct listed_redirect *action, struct bytes asked_query)
{
    struct bytes rest = action->target;
    struct bytes before_fragment = bytes_take_until(&rest, '#');
    struct bytes query = query_in(before_fragment);
    struct bytes base = bytes_of(before_fragment.data, before_fragment.length - query.length);
    base.length -= action->suffix.length && bytes_end_with(base, BYTES("/"));
    write_escaped(location, base);
    write_url_part(location, action->suffix, "\\#");
    write_escaped(location, action->preserves_query && asked_query.length > 1 ? asked_query : query);
    write_escaped(location, bytes_after(action->target, before_fragment.length));
}

static enum traffic_outcome send_to(const struct listed_redirect *action, const struct rule_facts *facts,
                                    struct arena *arena, struct redirect *redirect)
{
    uint8_t room[MAX_LOCATION];
    struct writer location = writer_on(room, sizeof room);
    /* The query as it was sent, since signatures often cover it. */
    write_location(&location, action, query_in(facts->raw_target));
    if (location.overflowed)
        return TRAFFIC_TOO_LARGE;
    struct bytes kept = arena_copy(arena, writer_bytes(&location));
    if (!kept.data)
        return TRAFFIC_EXHAUSTED;
    *redirect = (struct redirect){action->status, kept};
    return TRAFFIC_APPLIED;
}

enum traffic_outcome traffic_find_redirect(const struct traffic_policy *policy, struct rule_facts *facts,
                                           struct arena *arena, struct redirect *redirect)
{
    struct walk walk = walk_start(&policy->phases[TRAFFIC_REDIRECTS], facts);
    for (const Selvedge__TrafficRule *rule; (rule = walk_next(&walk));) {
        const Selvedge__Redirect *written = rule->redirect;
        struct bytes target = walk_text(&walk, written->target);
        struct listed_redirect action = {
            .status = written->status,
            .preserves_query = written->preserves_query,
            .target = text_is_computed(written->target) ? with_one_leading_slash(target) : target,
        };
        if (target.length)
            return send_to(&action, facts, arena, redirect);
    }
    return facts->budget.is_exhausted ? TRAFFIC_EXHAUSTED : TRAFFIC_UNCHANGED;
}

enum traffic_outcome traffic_find_bulk_redirect(const struct traffic_policy *policy, struct rule_facts *facts,
                                                struct arena *arena, struct redirect *redirect)
{
    struct walk walk = walk_start(&policy->phases[TRAFFIC_BULK_REDIRECTS], facts);
    for (const Selvedge__TrafficRule *rule; (rule = walk_next(&walk));) {
        struct bytes url = walk_text(&walk, rule->bulk_redirect->key);
        struct bytes table;
        struct listed_redirect action;
        if (budget_spend(&facts->budget, COST_OF_FINDING_A_LIST) &&
            facts->sources->find_redirect_list(facts->context, bytes_of_field(rule->bulk_redirect->list_id), &table) &&
            redirect_list_find(table, url, &facts->budget, &action))
            return send_to(&action, facts, arena, redirect);
    }
    return facts->budget.is_exhausted ? TRAFFIC_EXHAUSTED : TRAFFIC_UNCHANGED;
}
