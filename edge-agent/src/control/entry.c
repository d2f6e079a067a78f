#include "control/entry.h"

#include "base/unpack.h"
#include "control/validate.h"
#include "control/validate_apps.h"
#include "control/validate_balancing.h"
#include "control/validate_delivery.h"
#include "control/validate_dnssec.h"
#include "control/validate_firewall.h"
#include "control/validate_packet.h"
#include "control/validate_roster.h"
#include "control/validate_spectrum.h"
#include "control/validate_tls.h"
#include "firewall/access.h"
#include "floods/limits.h"
#include "proto/managed.pb-c.h"
#include "proto/traffic.pb-c.h"
#include "purge/marks.h"
#include "store/balancing.h"
#include "store/candidate.h"
#include "store/ports.h"
#include "store/switches.h"

#include <ctype.h>

enum {
    MAX_VALUE_MIB = 4,
    MAX_BULKY_VALUE_MIB = MAX_VETTED_MIB,
    SCRATCH_LIMIT = 1 << 30,
};

/* What follows the kind in a key. */
enum key_form {
    KEY_BARE,
    KEY_NAME,
    KEY_ID,
    KEY_DIGEST,
    KEY_HASHED_NAME,
    KEY_RANGE,
    KEY_TOKEN,
    KEY_TARGET,
    KEY_SUBJECT,
    KEY_PORT,
    KEY_EDGE,
};

enum place {
    ANYWHERE,
    IN_PLATFORM,
    OUTSIDE_PLATFORM,
    IN_ZONE,
    IN_ORGANIZATION,
};

static const struct kind {
    const char *label;
    const ProtobufCMessageDescriptor *descriptor;
    enum place place;
    enum key_form key_form;
} kinds[] = {
    [KIND_PLATFORM] = {"the platform's entry", &selvedge__platform__descriptor, IN_PLATFORM, KEY_BARE},
    [KIND_ORGANIZATION] = {"the organization's entry", &selvedge__organization__descriptor, OUTSIDE_PLATFORM, KEY_BARE},
    [KIND_ZONE] = {"the zone's entry", &selvedge__zone__descriptor, ANYWHERE, KEY_BARE},
    [KIND_NAME] = {"a name's entry", &selvedge__name__descriptor, IN_ZONE, KEY_NAME},
    [KIND_PLATFORM_TLS] = {"the platform's TLS entry", &selvedge__platform_tls__descriptor, IN_PLATFORM, KEY_BARE},
    [KIND_ZONE_TLS] = {"the zone's TLS entry", &selvedge__zone_tls__descriptor, IN_ZONE, KEY_BARE},
    [KIND_CERTIFICATE] = {"a certificate", &selvedge__certificate__descriptor, IN_ZONE, KEY_ID},
    [KIND_CERTIFIED_NAME] = {"a certified name", &selvedge__certified_name__descriptor, IN_ZONE, KEY_NAME},
    [KIND_ISSUED] = {"an issued certificate", &selvedge__issued__descriptor, IN_ZONE, KEY_DIGEST},
    [KIND_DNS_CHALLENGE] = {"a DNS challenge", &selvedge__dns_challenge__descriptor, IN_ZONE, KEY_NAME},
    [KIND_HTTP_CHALLENGE] = {"an HTTP challenge", &selvedge__http_challenge__descriptor, IN_ZONE, KEY_TOKEN},
    [KIND_FIREWALL] = {"the firewall's entry", &selvedge__firewall__descriptor, ANYWHERE, KEY_BARE},
    [KIND_ACCESS_RULE] = {"an access rule", &selvedge__access_rule__descriptor, OUTSIDE_PLATFORM, KEY_TARGET},
    [KIND_LIST] = {"a list", &selvedge__list__descriptor, IN_ORGANIZATION, KEY_ID},
    [KIND_MANAGED_SET] = {"a managed set", &selvedge__managed_set__descriptor, IN_PLATFORM, KEY_ID},
    [KIND_CHALLENGE_KEYS] = {"the challenges' keys", &selvedge__challenge_keys__descriptor, IN_PLATFORM, KEY_BARE},
    [KIND_TRAFFIC] = {"the traffic rules", &selvedge__traffic__descriptor, IN_ZONE, KEY_BARE},
    [KIND_APPS] = {"the apps' entry", &selvedge__apps__descriptor, IN_ZONE, KEY_BARE},
    [KIND_APP_FILE] = {"an app's file", &selvedge__app_file__descriptor, IN_ZONE, KEY_DIGEST},
    [KIND_SIGNING_KEY] = {"the zone's signing key", &selvedge__signing_key__descriptor, IN_ZONE, KEY_BARE},
    [KIND_NSEC3_LINK] = {"an NSEC3 link", &selvedge__nsec3_link__descriptor, IN_ZONE, KEY_HASHED_NAME},
    [KIND_PACKET_RULES] = {"the packet rules", &selvedge__packet_rules__descriptor, IN_PLATFORM, KEY_BARE},
    [KIND_LISTED_RANGE] = {"a listed range", &selvedge__listed_range__descriptor, IN_PLATFORM, KEY_RANGE},
    [KIND_FLOOD_LIMITS] = {"the limits on floods", &selvedge__flood_limits__descriptor, IN_PLATFORM, KEY_BARE},
    [KIND_CACHE_POLICY] = {"the cache's rules and settings", &selvedge__cache_policy__descriptor, IN_ZONE, KEY_BARE},
    [KIND_PURGE_MARK] = {"a purge", &selvedge__purge_mark__descriptor, IN_ZONE, KEY_SUBJECT},
    [KIND_DELIVERY] = {"the delivery settings", &selvedge__delivery__descriptor, IN_ZONE, KEY_BARE},
    [KIND_ERROR_PAGES] = {"the error pages", &selvedge__error_pages__descriptor, IN_ZONE, KEY_BARE},
    [KIND_REQUEST_RULES] = {"the rewrites and request headers", &selvedge__traffic__descriptor, IN_ZONE, KEY_BARE},
    [KIND_BULK_REDIRECTS] = {"the bulk redirects", &selvedge__traffic__descriptor, IN_ORGANIZATION, KEY_BARE},
    [KIND_REDIRECT_LIST] = {"a list of redirects", &selvedge__redirect_list__descriptor, IN_ORGANIZATION, KEY_ID},
    [KIND_BALANCER] = {"a load balancer", &selvedge__balancer__descriptor, IN_ZONE, KEY_NAME},
    [KIND_POOL] = {"a pool", &selvedge__pool__descriptor, IN_ORGANIZATION, KEY_ID},
    [KIND_SPECTRUM_ALLOTMENTS] = {"the allotted ports", &selvedge__spectrum_allotments__descriptor, IN_ORGANIZATION,
                                  KEY_BARE},
    [KIND_SPECTRUM_PORT] = {"an application's port", &selvedge__spectrum_port__descriptor, IN_ZONE, KEY_PORT},
    [KIND_PRIVACY] = {"the privacy settings", &selvedge__privacy__descriptor, IN_ZONE, KEY_BARE},
    [KIND_ROSTER] = {"the roster", &selvedge__roster__descriptor, IN_PLATFORM, KEY_BARE},
    [KIND_SWITCHES] = {"the off switches", &selvedge__switches__descriptor, IN_PLATFORM, KEY_EDGE},
};

uint8_t entry_newest_kind(void)
{
    return COUNT_OF(kinds) - 1;
}

bool entry_kind_is_named(uint8_t kind)
{
    return kinds[kind].key_form == KEY_NAME;
}

static bool is_lower_case(struct bytes name)
{
    for (size_t i = 0; i < name.length; i++)
        if (ascii_lower(name.data[i]) != name.data[i])
            return false;
    return true;
}

static bool is_token(struct bytes token)
{
    for (size_t i = 0; i < token.length; i++)
        if (!isalnum(token.data[i]) && token.data[i] != '-' && token.data[i] != '_')
            return false;
    return token.length && token.length <= MAX_CHALLENGE_TOKEN;
}

static bool key_is_well_formed(uint8_t kind, struct bytes rest)
{
    switch (kinds[kind].key_form) {
    case KEY_NAME:
        return domain_is_valid(rest) && is_lower_case(rest) &&
               (kind != KIND_DNS_CHALLENGE || bytes_start_with(rest, CHALLENGE_LABEL));
    case KEY_ID:
        return rest.length == STORE_ID_SIZE;
    case KEY_DIGEST:
        return rest.length == DIGEST_SIZE;
    case KEY_HASHED_NAME:
        return rest.length == NSEC3_HASH_SIZE;
    case KEY_TOKEN:
        return is_token(rest);
    case KEY_RANGE:
        return listed_range_is_valid(rest);
    case KEY_PORT:
        return port_key_is_valid(rest);
    case KEY_EDGE:
        return rest.length <= DOMAIN_MAX_NAME;
    case KEY_SUBJECT:
        return subject_is_well_formed(rest);
    case KEY_TARGET:
        return access_target_is_valid(rest);
    default:
        return !rest.length;
    }
}

bool entry_translate_key(const struct entry_context *context, struct bytes key, struct bytes *stored,
                         struct problem *problem)
{
    struct reader reader = reader_on(key);
    uint8_t kind = read_u8(&reader);
    if (kind >= COUNT_OF(kinds) || !kinds[kind].descriptor)
        return refuse(problem, "entries of kind %u are unknown to this edge", kind);
    if (!key_is_well_formed(kind, reader.rest))
        return refuse(problem, "the key of %s is malformed", kinds[kind].label);

    struct domain_path path;
    struct bytes rest = entry_kind_is_named(kind) ? domain_to_path(reader.rest, &path) : reader.rest;
    uint8_t buffer[MAX_KEY_SIZE];
    *stored = arena_copy(context->arena, entry_key(context->scope_id, kind, rest, buffer));
    return stored->data || out_of_memory(problem);
}

static bool validate_place(const struct entry_context *context, const struct kind *kind, struct bytes path,
                           struct problem *problem)
{
    bool is_platform_scope = memcmp(context->scope_id, platform_scope_id, STORE_ID_SIZE) == 0;
    if (kind->place == IN_PLATFORM && !is_platform_scope)
        return refuse(problem, "it is outside the platform's scope");
    if ((kind->place == OUTSIDE_PLATFORM || kind->place == IN_ORGANIZATION) && is_platform_scope)
        return refuse(problem, "it is in the platform's scope");
    if (kind->place == IN_ORGANIZATION && context->has_zone)
        return refuse(problem, "it is in a zone's scope");
    bool is_in_zone = context->has_zone && (kind->key_form != KEY_NAME || bytes_start_with(path, context->apex));
    return kind->place != IN_ZONE || is_in_zone || refuse(problem, "it is outside the scope's zone");
}

static bool validate_purge_mark(const Selvedge__PurgeMark *mark, struct bytes subject, struct problem *problem)
{
    const char *reason = purge_mark_fault(subject, mark);
    return !reason || refuse(problem, "%s", reason);
}

static bool validate(const struct entry_context *context, struct bytes stored_key, const void *message,
                     struct bytes packed, struct problem *problem)
{
    uint8_t kind = stored_key.data[STORE_ID_SIZE];
    struct bytes path = bytes_after(stored_key, ENTRY_KEY_HEAD);
    if (is_candidate_scope(context->scope_id)) {
        if (!kind_can_be_staged(kind))
            return refuse(problem, "it cannot be part of a candidate");
        if (!packed.length)
            return true;
    } else if (!validate_place(context, &kinds[kind], path, problem)) {
        return false;
    }
    switch (kind) {
    case KIND_PLATFORM:
        return validate_platform(message, problem);
    case KIND_ORGANIZATION:
        return validate_organization(message, problem);
    case KIND_ZONE:
        return validate_zone(message, problem) && validate_zone_signatures(context, message, problem);
    case KIND_NAME:
        return validate_name(message, path.length == context->apex.length, problem) &&
               validate_name_signatures(context, message, path, problem);
    case KIND_PLATFORM_TLS:
        return validate_platform_tls(context, message, problem);
    case KIND_ZONE_TLS:
        return validate_zone_tls(message, problem);
    case KIND_CERTIFICATE:
        return validate_certificate(context, message, problem);
    case KIND_CERTIFIED_NAME:
        return validate_certified_name(message, problem);
    case KIND_ISSUED:
        return validate_issued(message, problem);
    case KIND_DNS_CHALLENGE:
        return validate_dns_challenge(message, problem);
    case KIND_HTTP_CHALLENGE:
        return validate_http_challenge(message, problem);
    case KIND_CHALLENGE_KEYS:
        return validate_challenge_keys(context, message, problem);
    case KIND_ACCESS_RULE:
        return validate_access_rule(message, problem);
    case KIND_FIREWALL:
        return validate_firewall(context, message, packed, problem);
    case KIND_LIST:
        return validate_list(packed, problem);
    case KIND_REDIRECT_LIST:
        return validate_redirect_list(message, problem);
    case KIND_APPS:
        return validate_apps(message, problem);
    case KIND_APP_FILE:
        return validate_app_file(message, path, problem);
    case KIND_SIGNING_KEY:
        return validate_signing_key(context, message, problem);
    case KIND_NSEC3_LINK:
        return validate_link(context, message, problem);
    case KIND_PACKET_RULES:
        return validate_packet_rules(message, problem);
    case KIND_LISTED_RANGE:
        return validate_listed_range(message, problem);
    case KIND_FLOOD_LIMITS:
        return validate_flood_limits(message, problem);
    case KIND_PURGE_MARK:
        return validate_purge_mark(message, path, problem);
    case KIND_DELIVERY:
        return validate_delivery(message, problem);
    case KIND_ERROR_PAGES:
        return validate_error_pages(message, problem);
    case KIND_BALANCER:
        return validate_balancer(message, problem);
    case KIND_POOL:
        return validate_pool(message, problem);
    case KIND_SPECTRUM_ALLOTMENTS:
        return validate_spectrum_allotments(message, problem);
    case KIND_SPECTRUM_PORT:
        return validate_spectrum_port(message, path, problem);
    case KIND_PRIVACY:
        return validate_privacy(message, problem);
    case KIND_ROSTER:
        return validate_roster(message, problem);
    case KIND_SWITCHES:
        return switches_are_known(message) || refuse(problem, "a module is unknown to this edge");
    default:
        return vet_entry(context->vetter, kind, packed, problem);
    }
}

static void encode(struct writer *body, struct bytes stored_key, const void *message, struct bytes packed)
{
    switch (stored_key.data[STORE_ID_SIZE]) {
    case KIND_PLATFORM:
        encode_platform(body, message);
        break;
    case KIND_ORGANIZATION:
        encode_organization(body, message);
        break;
    case KIND_ZONE:
        encode_zone(body, message);
        break;
    case KIND_NAME:
        encode_node(body, message);
        break;
    case KIND_ISSUED:
        write_u8(body, (uint8_t)((const Selvedge__Issued *)message)->purpose);
        break;
    case KIND_PRIVACY:
        write_u8(body, (uint8_t)((const Selvedge__Privacy *)message)->addresses);
        break;
    case KIND_DNS_CHALLENGE:
        encode_dns_challenge(body, message);
        break;
    case KIND_HTTP_CHALLENGE:
        write_text(body, ((const Selvedge__HttpChallenge *)message)->key_authorization);
        break;
    case KIND_APPS:
        write_bytes(body, bytes_of_field(((const Selvedge__Apps *)message)->script));
        break;
    case KIND_REDIRECT_LIST:
        write_bytes(body, bytes_of_field(((const Selvedge__RedirectList *)message)->table));
        break;
    case KIND_APP_FILE:
        encode_app_file(body, message);
        break;
    case KIND_SIGNING_KEY:
        encode_signing_key(body, message, packed);
        break;
    case KIND_NSEC3_LINK:
        encode_link(body, message);
        break;
    case KIND_PURGE_MARK:
        encode_purge_mark(body, message);
        break;
    case KIND_LISTED_RANGE:
        write_u8(body, (uint8_t)((const Selvedge__ListedRange *)message)->listing);
        break;
    case KIND_BALANCER:
        encode_balancer(body, message);
        break;
    case KIND_SWITCHES:
        encode_switches(body, message);
        break;
    case KIND_ROSTER:
        encode_roster(body, message);
        break;
    case KIND_POOL:
        encode_pool(body, message, stored_key);
        break;
    default:
        write_bytes(body, packed);
    }
}

static bool translate(const struct entry_context *context, const Selvedge__Entry *entry, struct bytes stored_key,
                      struct arena *scratch, struct bytes *stored, struct problem *problem)
{
    struct bytes value = bytes_of_field(entry->value);
    uint8_t kind = stored_key.data[STORE_ID_SIZE];
    bool is_bulky =
        kind == KIND_LIST || kind == KIND_REDIRECT_LIST || kind == KIND_MANAGED_SET || kind == KIND_APP_FILE;
    size_t most_mib = is_bulky ? MAX_BULKY_VALUE_MIB : MAX_VALUE_MIB;
    if (value.length > most_mib << 20)
        return refuse(problem, "it is larger than %zu MiB", most_mib);
    bool lacked_room;
    const void *message = unpack(kinds[kind].descriptor, value, scratch, &lacked_room);
    if (!message)
        return lacked_room ? out_of_memory(problem) : refuse(problem, "it cannot be parsed");

    /* No valid field grows threefold in the store. The rest is for fixed parts and the hash. */
    size_t room = 3 * value.length + 128;
    struct writer writer = writer_on(arena_allocate(scratch, room), room);
    struct digest hash;
    if (!writer.data || !digest_of_entry(bytes_of_field(entry->key), value, &hash))
        return out_of_memory(problem);
    if (!validate(context, stored_key, message, value, problem))
        return false;
    encode(&writer, stored_key, message, value);
    write_bytes(&writer, digest_bytes(&hash));
    *stored = arena_copy(context->arena, writer_bytes(&writer));
    return (stored->data && !writer.overflowed) || out_of_memory(problem);
}

bool entry_translate_value(const struct entry_context *context, const Selvedge__Entry *entry, struct bytes stored_key,
                           struct bytes *stored, struct problem *problem)
{
    struct arena scratch = arena_with_limit(SCRATCH_LIMIT);
    bool accepted = translate(context, entry, stored_key, &scratch, stored, problem);
    arena_clear(&scratch);
    if (accepted || problem->outcome != SELVEDGE__RESULT__OUTCOME__REFUSED)
        return accepted;

    struct problem cause = *problem;
    struct bytes key = bytes_of_field(entry->key);
    char name[DOMAIN_TEXT_SIZE];
    const char *subject =
        entry_kind_is_named(key.data[0]) ? domain_format(bytes_after(key, 1), name) : kinds[key.data[0]].label;
    return refuse(problem, "%s: %s", subject, cause.reason);
}
