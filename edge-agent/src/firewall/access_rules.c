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

static void look_up(struct search *search, uint8_t kind, struct bytes value)
{
    struct judgement *judgement = search->judgement;
    uint8_t buffer[1 + 16];
    struct writer target = writer_on(buffer, sizeof buffer);
    write_u8(&target, kind);
    write_bytes(&target, value);
    for (enum firewall_scope scope = SCOPE_ORGANIZATION; scope <= SCOPE_ZONE; scope++) {
        struct bytes packed;
        if (!has_access_rules(judgement, scope) ||
            !judgement->host->find_access_rule(judgement, scope, writer_bytes(&target), &packed))
            continue;
        bool lacked_room;
        const Selvedge__AccessRule *rule =
            unpack(&selvedge__access_rule__descriptor, packed, judgement->arena, &lacked_room);
        search->lacked_room |= lacked_room;
        if (rule && (!search->best || access_rank(rule->action) > access_rank(search->best->action))) {
            search->best = rule;
            search->best_target = kind;
        }
    }
}

/* The narrowest first, so that among equals the event names that one. */
static void look_up_client(struct search *search, const struct ip_address *client, struct geo_place place)
{
    static const uint8_t ipv4_prefixes[] = {4, 3, 2, 0};
    static const uint8_t ipv6_prefixes[] = {16, 8, 6, 4, 0};
    bool is_ipv4 = client->length == 4;
    for (const uint8_t *length = is_ipv4 ? ipv4_prefixes : ipv6_prefixes; *length; length++)
        look_up(search, is_ipv4 ? TARGET_IPV4 : TARGET_IPV6, bytes_of(client->bytes, *length));
    uint8_t as_number[4];
    put_u32(as_number, place.as_number);
    if (place.as_number)
        look_up(search, TARGET_AS_NUMBER, bytes_of(as_number, sizeof as_number));
    if (place.country[0])
        look_up(search, TARGET_COUNTRY, bytes_of(place.country, sizeof place.country));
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
