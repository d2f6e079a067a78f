#include "http/screening_host.h"

#include "base/clock.h"
#include "store/lookup.h"

#include <openssl/ssl.h>

static struct screening *screening_of(struct judgement *judgement)
{
    return CONTAINER_OF(judgement, struct screening, judgement);
}

static bool find_entry(struct judgement *judgement, enum firewall_scope scope, uint8_t kind, struct bytes rest,
                       struct bytes *packed)
{
    const struct exchange *exchange = screening_of(judgement)->exchange;
    const uint8_t *scope_id = scope == SCOPE_ZONE ? judgement->zone_id : exchange->route.organization_id;
    if (!exchange->view || !store_find_entry(exchange->view, scope_id, kind, rest, packed))
        return false;
    *packed = entry_body(*packed);
    return true;
}

static bool find_access_rule(struct judgement *judgement, enum firewall_scope scope, struct bytes target,
                             struct bytes *packed)
{
    return find_entry(judgement, scope, KIND_ACCESS_RULE, target, packed);
}

static bool find_list(struct judgement *judgement, struct bytes id, struct bytes *packed)
{
    return find_entry(judgement, SCOPE_ORGANIZATION, KIND_LIST, id, packed);
}

static struct waf_set *find_managed_set(struct judgement *judgement, struct bytes id)
{
    const struct exchange *exchange = screening_of(judgement)->exchange;
    return stored_set_find(&exchange->proxy->firewalls, exchange->view, id.data);
}

static Selvedge__Verdict__Passage find_passage(struct judgement *judgement)
{
    struct challenge_visit *challenge = &screening_of(judgement)->challenge;
    if (!challenge_is_passed(challenge))
        return SELVEDGE__VERDICT__PASSAGE__NOT_PASSED;
    return challenge->new_cookie.length ? SELVEDGE__VERDICT__PASSAGE__BY_TOKEN
                                        : SELVEDGE__VERDICT__PASSAGE__BY_CLEARANCE;
}

struct visit screening_visit(const struct exchange *exchange, const struct geo_place *place)
{
    return (struct visit){
        .zone_id = exchange->route.tenant->zone_id,
        .organization_id = exchange->route.organization_id,
        .request = &exchange->request,
        .client = exchange->client,
        .privacy = exchange->privacy,
        .country = bytes_of(place->country, place->country[0] ? sizeof place->country : 0),
        .continent = bytes_of(place->continent, place->continent[0] ? sizeof place->continent : 0),
        .as_number = place->as_number,
        .version = exchange->request.version,
    };
}

static void report(struct judgement *judgement, const struct verdict *verdict)
{
    const struct exchange *exchange = screening_of(judgement)->exchange;
    if (exchange->off & MODULE(SECURITY_EVENTS))
        return;
    struct geo_place place = verdict->is_unlogged ? (struct geo_place){0} : rule_facts_place(&judgement->facts);
    struct visit visit = screening_visit(exchange, &place);
    visit.client = judgement->facts.client; /* The relay, if that is what the operator's rule met. */
    record_verdict(exchange->proxy->recorder, &visit, verdict);
}

struct rule_certificate screening_describe_certificate(const struct exchange *exchange)
{
    struct rule_certificate certificate = {
        .is_presented = exchange->client_verdict != CLIENT_ABSENT,
        .is_verified = exchange->client_verdict == CLIENT_VALID,
        .is_revoked = exchange->client_verdict == CLIENT_REVOKED,
    };
    const struct client_identity *identity =
        certificate.is_verified ? client_certificate_identity(exchange->connection->tls.client_certificate) : NULL;
    if (identity) {
        certificate.subject = identity->subject;
        certificate.issuer = identity->issuer;
        certificate.serial = identity->serial;
        certificate.fingerprint = identity->fingerprint;
    }
    return certificate;
}

static struct rule_certificate describe_certificate(struct judgement *judgement)
{
    return screening_describe_certificate(screening_of(judgement)->exchange);
}

const struct firewall_host screening_host = {
    .find_access_rule = find_access_rule,
    .find_list = find_list,
    .find_managed_set = find_managed_set,
    .find_passage = find_passage,
    .report = report,
    .describe_certificate = describe_certificate,
};

void screening_describe(const struct exchange *exchange, struct rule_facts *facts)
{
    const struct connection *connection = exchange->connection;
    facts->request = &exchange->request;
    facts->raw_target = exchange->request.target;
    facts->version = exchange->request.version;
    facts->client = exchange->client;
    facts->server_port = connection->port;
    facts->microseconds = clock_microseconds();
    facts->geo = exchange->proxy->geo;
    if (connection->is_secure) {
        facts->tls_version = connection->tls.version == TLS1_3_VERSION ? BYTES("TLSv1.3") : BYTES("TLSv1.2");
        facts->tls_cipher = bytes_of_text(SSL_get_cipher_name(connection->stream.tls));
    }
}

bool screening_keep_request(struct exchange *exchange, struct rule_facts *facts)
{
    const struct http_fields *fields = &exchange->request.fields;
    struct http_request *copy = arena_allocate(&exchange->arena, sizeof *copy);
    struct bytes items = arena_copy(&exchange->arena, bytes_of(fields->items, fields->count * sizeof *fields->items));
    if (!copy || !items.data)
        return false;
    *copy = exchange->request;
    copy->fields.items = (void *)items.data;
    facts->request = copy;
    return true;
}

/* Each measure can only overstate: the clock runs on for other processes, and units are paid for the worst case. */
void screening_charge(struct exchange *exchange, uint64_t units, uint64_t began)
{
    uint64_t counted = units / 1000;
    if (counted < COSTLY_WORK)
        return;
    uint64_t timed = clock_microseconds() - began;
    work_shares_charge(&exchange->proxy->work_shares, exchange->route.organization_id,
                       timed < counted ? timed : counted, turn_time(exchange));
}
