#include "dns/resolve.h"

#include "base/record_types.h"
#include "dns/balanced.h"
#include "dns/challenge.h"
#include "dns/proof.h"
#include "dns/signing.h"
#include "dns/targets.h"
#include "peers/standing.h"
#include "store/lookup.h"

struct resolution {
    const struct store_view *view;
    struct dns_reply *reply;
    uint16_t type;
    struct store_zone zone;
    struct bytes name; /* The question's, and then each CNAME's target. */
    struct bytes path;
    struct domain_path path_room;
    bool is_proving;        /* The zone is signed, and the client wants to see that. */
    bool is_for_signatures; /* It asked for RRSIG, and gets the signatures of the set that ANY would get. */
    struct dns_proof proof;
};

static void go_to(struct resolution *resolution, struct bytes name)
{
    resolution->name = name;
    resolution->path = domain_to_path(name, &resolution->path_room);
}

static bool is_at_apex(const struct resolution *resolution)
{
    return resolution->path.length == resolution->zone.apex.length;
}

static bool find_addresses(const struct store_view *view, const struct store_node *node, uint16_t type,
                           struct record_set *set)
{
    return peers_find_addresses(view, node, type, set) || node_find_set(node, type, set);
}

/* ANY gets one set of our choosing (RFC 8482), which makes it useless for amplification. */
static bool find_set(const struct resolution *resolution, const struct store_node *node, struct record_set *set)
{
    uint16_t type = resolution->type;
    if (is_at_apex(resolution) && (type == TYPE_SOA || type == TYPE_NS || type == TYPE_ANY)) {
        *set = type == TYPE_NS ? resolution->zone.name_servers : resolution->zone.soa;
        return true;
    }
    if (type == TYPE_A || type == TYPE_AAAA)
        return find_addresses(resolution->view, node, type, set);
    if (type != TYPE_ANY)
        return node_find_set(node, type, set);
    struct reader sets = reader_on(node->sets);
    return peers_find_addresses(resolution->view, node, TYPE_A, set) || read_record_set(&sets, set) ||
           peers_find_addresses(resolution->view, node, TYPE_AAAA, set);
}

/* The SOA record says how long a denial may be kept: the lower of its TTL and its last field (RFC 2308). */
static enum dns_rcode deny(const struct resolution *resolution, enum dns_rcode rcode)
{
    struct record_set soa = resolution->zone.soa;
    uint32_t minimum = soa.rdata.length < 4 ? 0 : load_u32(soa.rdata.data + soa.rdata.length - 4);
    if (minimum < soa.ttl)
        soa.ttl = minimum;
    struct bytes apex = domain_ancestor(resolution->name, resolution->zone.apex.length);
    dns_reply_add(resolution->reply, DNS_AUTHORITY, apex, &soa);
    struct record_set signatures;
    if (resolution->is_proving && zone_find_signatures(&resolution->zone, TYPE_SOA, &signatures)) {
        signatures.ttl = soa.ttl;
        dns_reply_add(resolution->reply, DNS_AUTHORITY, apex, &signatures);
    }
    return rcode;
}

static bool is_by_wildcard(const struct resolution *resolution, const struct store_match *match)
{
    return match->kind == MATCH_NODE && match->encloser_length < resolution->path.length;
}

/* The path of the node that answers. */
static struct bytes owner_of(const struct resolution *resolution, const struct store_match *match,
                             struct domain_path *room)
{
    struct bytes encloser = bytes_of(resolution->path.data, match->encloser_length);
    return is_by_wildcard(resolution, match) ? domain_wildcard_under(encloser, room) : resolution->path;
}

static enum dns_rcode deny_type(struct resolution *resolution, const struct store_match *match)
{
    if (resolution->is_proving) {
        struct domain_path room;
        dns_prove_types(&resolution->proof, owner_of(resolution, match, &room));
        if (is_by_wildcard(resolution, match)) {
            dns_prove_types(&resolution->proof, bytes_of(resolution->path.data, match->encloser_length));
            dns_prove_wildcard(&resolution->proof, resolution->path, match->encloser_length);
        }
    }
    return deny(resolution, DNS_NOERROR);
}

static enum dns_rcode deny_name(struct resolution *resolution, const struct store_match *match, bool has_challenge)
{
    if (resolution->is_proving)
        return deny(resolution, dns_prove_absence(&resolution->proof, resolution->path, match->encloser_length));
    return deny(resolution, has_challenge ? DNS_NOERROR : DNS_NXDOMAIN);
}

/* No signature is made for an answer that the client must ask for again. */
static enum dns_rcode sign_assembled(const struct resolution *resolution, const struct assembled_set *set)
{
    struct dns_reply *reply = resolution->reply;
    return reply->is_truncated || dns_add_made_signature(resolution->view, reply, resolution->name, set) ? DNS_NOERROR
                                                                                                         : DNS_SERVFAIL;
}

static enum dns_rcode add_signatures(struct resolution *resolution, const struct store_match *match,
                                     const struct record_set *set)
{
    if (resolution->is_proving && is_by_wildcard(resolution, match))
        dns_prove_wildcard(&resolution->proof, resolution->path, match->encloser_length);
    if ((set->type == TYPE_A || set->type == TYPE_AAAA) &&
        match->node.addresses != SELVEDGE__NAME__ADDRESSES__RECORDS) {
        struct domain_path room;
        struct assembled_set addresses = assemble_addresses(&resolution->zone, owner_of(resolution, match, &room), set);
        return sign_assembled(resolution, &addresses);
    }
    struct record_set signatures;
    if (set->type == TYPE_SOA || set->type == TYPE_NS ? zone_find_signatures(&resolution->zone, set->type, &signatures)
                                                      : node_find_signatures(&match->node, set->type, &signatures))
        dns_reply_add(resolution->reply, DNS_ANSWER, resolution->name, &signatures);
    return DNS_NOERROR;
}

static enum dns_rcode add_answer(struct resolution *resolution, const struct store_match *match,
                                 const struct record_set *set)
{
    if (!resolution->is_for_signatures)
        dns_reply_add(resolution->reply, DNS_ANSWER, resolution->name, set);
    return resolution->is_proving || resolution->is_for_signatures ? add_signatures(resolution, match, set)
                                                                   : DNS_NOERROR;
}

/* The query's id stands in for chance, so that one that has waited for a signature gets the same answer again. */
static bool select_addresses(const struct resolution *resolution, const struct balanced_name *name, uint16_t type)
{
    struct dns_reply *reply = resolution->reply;
    return balancer_select_addresses(resolution->view, name->organization_id, &name->balancer, type, reply->query->id,
                                     &reply->subject.selection);
}

/* The other family may come with the next failover, so the denial lasts no longer than an answer would. */
static enum dns_rcode deny_family(struct resolution *resolution, const struct store_match *match, uint16_t sole_type,
                                  uint32_t ttl)
{
    struct domain_path room;
    if (resolution->is_proving)
        dns_prove_sole_addresses(&resolution->proof, owner_of(resolution, match, &room), sole_type);
    if (ttl < resolution->zone.soa.ttl)
        resolution->zone.soa.ttl = ttl;
    return deny_type(resolution, match);
}

static enum dns_rcode answer_from_balancer(struct resolution *resolution, const struct store_match *match)
{
    struct balanced_name name;
    if (!dns_find_balancer(resolution->view, &resolution->zone, resolution->path, &name))
        return DNS_SERVFAIL;
    struct dns_subject *subject = &resolution->reply->subject;
    subject->is_balanced = true;
    uint16_t type = resolution->type == TYPE_AAAA ? TYPE_AAAA : TYPE_A;
    if (!select_addresses(resolution, &name, type)) {
        type = type == TYPE_A ? TYPE_AAAA : TYPE_A;
        if (!select_addresses(resolution, &name, type))
            return DNS_SERVFAIL;
        if (resolution->type != TYPE_ANY)
            return deny_family(resolution, match, type, name.balancer.ttl);
    }
    uint8_t room[BALANCED_RDATA_SIZE];
    struct record_set set;
    if (!balancer_list_addresses(resolution->view, name.organization_id, &name.balancer, type, &subject->selection,
                                 room, &set))
        return DNS_SERVFAIL;
    return add_answer(resolution, match, &set);
}

static enum dns_rcode answer_from(struct resolution *resolution, const struct store_match *match)
{
    struct record_set set;
    if (find_set(resolution, &match->node, &set))
        return add_answer(resolution, match, &set);
    uint16_t type = resolution->type;
    bool wants_addresses = type == TYPE_A || type == TYPE_AAAA || type == TYPE_ANY;
    if (wants_addresses && match->node.addresses == SELVEDGE__NAME__ADDRESSES__UNRESOLVED)
        return answer_from_balancer(resolution, match);
    return deny_type(resolution, match);
}

/* Glue for servers inside the delegation is required (RFC 9471). For the rest of the zone it is a courtesy. */
static void add_glue(const struct resolution *resolution, const struct record_set *name_servers, struct bytes cut,
                     bool required)
{
    static const uint16_t types[] = {TYPE_A, TYPE_AAAA};
    struct reader records = reader_on(name_servers->rdata);
    while (records.rest.length && !resolution->reply->is_truncated) {
        struct bytes server = read_rdata(&records);
        if (!domain_is_valid(server))
            return;
        struct domain_path room;
        struct bytes path = domain_to_path(server, &room);
        if (!bytes_start_with(path, resolution->zone.apex) || bytes_start_with(path, cut) != required)
            continue;

        struct store_node node = store_read_node(resolution->view, &resolution->zone, path);
        struct record_set set;
        for (size_t i = 0; i < COUNT_OF(types); i++)
            if (find_addresses(resolution->view, &node, types[i], &set) &&
                !dns_reply_try_add(resolution->reply, DNS_ADDITIONAL, server, &set))
                resolution->reply->is_truncated |= required;
    }
}

/* The child's DS records, or the proof that it has none. */
static void add_security(struct resolution *resolution, const struct store_match *match)
{
    struct bytes child = domain_ancestor(resolution->name, match->owner_length);
    struct record_set set;
    if (node_find_set(&match->node, TYPE_DS, &set)) {
        dns_reply_add(resolution->reply, DNS_AUTHORITY, child, &set);
        if (node_find_signatures(&match->node, TYPE_DS, &set))
            dns_reply_add(resolution->reply, DNS_AUTHORITY, child, &set);
    } else {
        dns_prove_types(&resolution->proof, bytes_of(resolution->path.data, match->owner_length));
    }
    dns_proof_write(&resolution->proof, resolution->reply);
}

static enum dns_rcode refer(struct resolution *resolution, const struct store_match *match)
{
    struct dns_reply *reply = resolution->reply;
    struct record_set name_servers;
    node_find_set(&match->node, TYPE_NS, &name_servers);
    /* The flag speaks for the first name in the answer, so a CNAME on the way here keeps it. */
    reply->is_authoritative = reply->counts[DNS_ANSWER] > 0;
    dns_reply_add(reply, DNS_AUTHORITY, domain_ancestor(resolution->name, match->owner_length), &name_servers);
    if (resolution->is_proving)
        add_security(resolution, match);
    struct bytes cut = bytes_of(resolution->path.data, match->owner_length);
    add_glue(resolution, &name_servers, cut, true);
    add_glue(resolution, &name_servers, cut, false);
    return DNS_NOERROR;
}

static bool is_cut_itself(const struct resolution *resolution, const struct store_match *match)
{
    return match->kind == MATCH_DELEGATION && match->owner_length == resolution->path.length;
}

/* DS records live on the parent's side of a cut, so a parent that is here too, and has the cut, answers for them. */
static void prefer_parent(struct resolution *resolution)
{
    struct store_zone parent;
    struct bytes above = bytes_of(resolution->path.data, resolution->path.length - 1 - resolution->name.data[0]);
    if (!store_find_served_zone(resolution->view, above, &parent))
        return;
    struct store_match match = store_match_name(resolution->view, &parent, resolution->path);
    if (is_cut_itself(resolution, &match))
        resolution->zone = parent;
}

static bool choose_zone(struct resolution *resolution)
{
    if (!store_find_served_zone(resolution->view, resolution->path, &resolution->zone))
        return false;
    if (resolution->type == TYPE_DS && is_at_apex(resolution) && resolution->path.length)
        prefer_parent(resolution);
    return true;
}

/* Fails at a loop, and at a target in another zone, which the resolver must ask about itself. */
static bool follow(struct resolution *resolution, const struct record_set *alias, const struct bytes *visited,
                   size_t visited_count)
{
    struct bytes target = bytes_after(alias->rdata, alias->rdata.length < 2 ? 0 : 2);
    if (!domain_is_valid(target))
        return false;
    for (size_t i = 0; i < visited_count; i++)
        if (bytes_equal_ignoring_case(visited[i], target))
            return false;

    struct store_zone zone = resolution->zone;
    go_to(resolution, target);
    bool stays = bytes_start_with(resolution->path, zone.apex) && choose_zone(resolution) &&
                 memcmp(resolution->zone.id, zone.id, STORE_ID_SIZE) == 0;
    resolution->zone = zone;
    return stays;
}

/* A signed zone passes over a challenge without values, since no proof could hide a CNAME or a wildcard for it. */
static bool find_challenge(const struct resolution *resolution, const struct store_match *match,
                           struct record_set *values)
{
    return match->kind != MATCH_DELEGATION &&
           dns_find_challenge(resolution->view, &resolution->zone, resolution->path, values) &&
           (values->count || !zone_is_signed(&resolution->zone));
}

/*
 * Whether a challenge takes the place of the node that matched. A resolver that minimizes its questions asks for A
 * first, and would follow a CNAME away from the values. Only the chain can take a name from a signed wildcard.
 */
static bool is_displaced(const struct resolution *resolution, const struct store_match *match, bool has_challenge)
{
    if (is_by_wildcard(resolution, match) && zone_is_signed(&resolution->zone)) {
        struct bytes closer = dns_next_closer(resolution->path, match->encloser_length);
        return bytes_equal(bytes_after(closer, match->encloser_length), CHALLENGE_LABEL) &&
               dns_chain_has(&resolution->proof, closer);
    }
    struct record_set alias;
    return has_challenge && match->kind == MATCH_NODE && node_find_set(&match->node, TYPE_CNAME, &alias);
}

/* Where the chain has a name for the challenge's sake alone, it shows TXT, so ANY must not find nothing. */
static bool wants_challenge(const struct resolution *resolution, const struct store_match *match)
{
    return resolution->type == TYPE_TXT ||
           (resolution->type == TYPE_ANY && match->kind == MATCH_NOTHING && zone_is_signed(&resolution->zone));
}

static enum dns_rcode answer_challenge(const struct resolution *resolution, const struct record_set *values)
{
    struct store_node own = store_read_node(resolution->view, &resolution->zone, resolution->path);
    if (!resolution->is_for_signatures && !dns_add_challenge(resolution->reply, resolution->name, values, &own))
        return deny(resolution, DNS_NOERROR);
    if (!resolution->is_proving && !resolution->is_for_signatures)
        return DNS_NOERROR;
    struct assembled_set set = assemble_challenge(&resolution->zone, resolution->path, values, &own);
    return sign_assembled(resolution, &set);
}

static void note_subject(const struct resolution *resolution, const struct store_match *match)
{
    struct dns_subject *subject = &resolution->reply->subject;
    subject->zone_id = resolution->zone.id;
    subject->apex_length = resolution->zone.apex.length;
    subject->existing_length = match->encloser_length;
    subject->is_invented = match->encloser_length < resolution->path.length;
}

static enum dns_rcode answer_in_zone(struct resolution *resolution)
{
    struct bytes visited[DNS_MAX_CHAIN];
    for (size_t count = 0; count < DNS_MAX_CHAIN;) {
        struct store_match match = store_match_name(resolution->view, &resolution->zone, resolution->path);
        dns_match_target(resolution->view, &resolution->zone, resolution->path, resolution->type, &match);
        if (!count)
            note_subject(resolution, &match);
        struct record_set values;
        bool has_challenge = find_challenge(resolution, &match, &values);
        if (is_displaced(resolution, &match, has_challenge))
            match.kind = MATCH_NOTHING;
        if (has_challenge && wants_challenge(resolution, &match))
            return answer_challenge(resolution, &values);
        if (match.kind == MATCH_NOTHING)
            return deny_name(resolution, &match, has_challenge);
        if (match.kind == MATCH_DELEGATION && !(resolution->type == TYPE_DS && is_cut_itself(resolution, &match)))
            return refer(resolution, &match);

        struct record_set alias;
        if (resolution->type == TYPE_CNAME || resolution->type == TYPE_ANY ||
            !node_find_set(&match.node, TYPE_CNAME, &alias))
            return answer_from(resolution, &match);
        add_answer(resolution, &match, &alias);
        visited[count++] = resolution->name;
        if (!follow(resolution, &alias, visited, count))
            break;
    }
    return DNS_NOERROR;
}

static void enter_zone(struct resolution *resolution)
{
    bool is_signed = zone_is_signed(&resolution->zone);
    resolution->reply->is_authoritative = true;
    resolution->is_proving = is_signed && resolution->reply->query->edns_flags & EDNS_DNSSEC_OK;
    resolution->is_for_signatures = is_signed && resolution->type == TYPE_RRSIG;
    if (resolution->is_for_signatures)
        resolution->type = TYPE_ANY;
    resolution->proof.view = resolution->view;
    resolution->proof.zone = &resolution->zone;
    resolution->proof.count = 0;
}

enum dns_rcode dns_resolve(const struct store_view *view, struct bytes name, uint16_t type, struct dns_reply *reply)
{
    struct resolution resolution;
    resolution.view = view;
    resolution.reply = reply;
    resolution.type = type;
    go_to(&resolution, name);

    if (choose_zone(&resolution)) {
        enter_zone(&resolution);
        enum dns_rcode rcode = answer_in_zone(&resolution);
        dns_proof_write(&resolution.proof, reply);
        return rcode;
    }
    if ((type == TYPE_SOA || type == TYPE_NS) && store_find_unserved_zone(view, resolution.path, &resolution.zone)) {
        enter_zone(&resolution);
        return answer_from(&resolution, &(struct store_match){.encloser_length = resolution.path.length});
    }
    return DNS_REFUSED;
}
