#include "base/unpack.h"
#include "firewall/access.h"
#include "firewall/steps.h"
#include "store/format.h"

struct search {
    struct judgement *judgement;
    const Selvedge__AccessRule *best;
    uint8_t best_target;
    bool lacked_room;
};

static bool has_access_rules(const struct judgement *judgement, enum firewall_scope scope)
{
    return judgement->policies[scope] && judgement->policies[scope]->message->has_access_rules;
}

static void look_up(struct search *search, struct bytes target)
{
    struct judgement *judgement = search->judgement;
    for (enum firewall_scope scope = SCOPE_ORGANIZATION; scope <= SCOPE_ZONE; scope++) {
        struct bytes packed;
        if (!has_access_rules(judgement, scope) ||
            !judgement->host->find_access_rule(judgement, scope, target, &packed))
            continue;
        bool lacked_room;
        const Selvedge__AccessRule *rule =
            unpack(&selvedge__access_rule__descriptor, packed, judgement->arena, &lacked_room);
        search->lacked_room |= lacked_room;
        if (rule && (!search->best || access_rank(rule->action) > access_rank(search->best->action))) {
            search->best = rule;
            search->best_target = target.data[0];
        }
    }
}

/* The narrowest first, so that among equals the event names that one. */
static void look_up_client(struct search *search, const struct ip_address *client, struct geo_place place)
{
    struct access_targets targets = access_targets_of(client, place);
    for (size_t i = 0; i < targets.count; i++)
        look_up(search, access_target(&targets, i));
}

static struct match describe(uint8_t kind, const struct ip_address *client, struct geo_place place, struct writer *text)
{
    char address[INET6_ADDRSTRLEN];
    struct bytes field = BYTES("ip.src");
    if (kind == TARGET_AS_NUMBER) {
        field = BYTES("ip.src.asnum");
        write_decimal(text, place.as_number);
    } else if (kind == TARGET_COUNTRY) {
        field = BYTES("ip.src.country");
        write_bytes(text, bytes_of(place.country, sizeof place.country));
    } else {
        write_text(text, ip_address_format(client, address));
    }
    return (struct match){.field = field, .text = writer_bytes(text), .whole = writer_bytes(text)};
}

enum ruling judge_access(struct judgement *judgement)
{
    if (!has_access_rules(judgement, SCOPE_ORGANIZATION) && !has_access_rules(judgement, SCOPE_ZONE))
        return RULING_PASS;
    struct search search = {.judgement = judgement};
    struct geo_place place = rule_facts_place(&judgement->facts);
    look_up_client(&search, &judgement->facts.client, place);
    if (search.lacked_room)
        return RULING_UNAVAILABLE;
    struct bytes id = search.best ? bytes_of_field(search.best->id) : BYTES("");
    if (judgement->reading == READING_LITERAL)
        trace(judgement, SELVEDGE__VERDICT__SOURCE__ACCESS_RULE, BYTES(""), id, search.best);
    if (!search.best)
        return RULING_PASS;
    if (search.best->action == SELVEDGE__ACTION__ALLOW)
        skip_sources(judgement, SCOPE_PLATFORM, ~0U);

    char buffer[INET6_ADDRSTRLEN];
    struct writer text = writer_on(buffer, sizeof buffer);
    struct match match = describe(search.best_target, &judgement->facts.client, place, &text);
    struct verdict verdict = {
        .source = SELVEDGE__VERDICT__SOURCE__ACCESS_RULE,
        .action = search.best->action,
        .rule_id = id,
        .matches = &match,
        .match_count = 1,
    };
    return pronounce(judgement, &verdict);
}
