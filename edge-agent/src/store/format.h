/*
 * What the tables hold. Numbers are big-endian, and a path is as in base/domain.h.
 *
 *   table    key                                            value
 *   scopes   scope id                                       version, digest, numbers of names and ranges
 *   entries  scope id, kind, the rest (a name as its path)  the entry's body, then its hash as the contract defines it
 *   claims   served, the apex's path, 0, precedence, id     the zone's body again
 *   keyring  a sealing key's id                             the key, wrapped as keys/keyring.h says
 *
 * The body of an entry that has no encoder here is its protobuf. That of an Issued is the purpose, in one byte, and
 * that of an HttpChallenge its text. A ListedRange is one byte too, and a RedirectList its table.
 * apps/stored.h describes those of apps, store/dnssec.h DNSSEC's, and purge/marks.h a PurgeMark.
 *
 * store/ports.h describes the claims to ports, and store/roster.h the Roster and the mark of a store that is filling.
 *
 * Signatures trail the body of a zone or a name, where an edge that knows none passes over them.
 *
 * Encoders take messages that control has validated. Decoders stay within bounds whatever they are given.
 */
#pragma once

#include "base/address.h"
#include "base/domain.h"
#include "base/writer.h"
#include "proto/edge.pb-c.h"
#include "store/digest.h"
#include "store/route.h"

/* Change it with any layout here. An edge discards a store of another format, and the workers fill it again. */
#define STORE_FORMAT "1"

enum {
    KIND_PLATFORM = SELVEDGE__ENTRY_KIND__PLATFORM,
    KIND_ORGANIZATION = SELVEDGE__ENTRY_KIND__ORGANIZATION,
    KIND_ZONE = SELVEDGE__ENTRY_KIND__ZONE,
    KIND_NAME = SELVEDGE__ENTRY_KIND__NAME,
    KIND_PLATFORM_TLS = SELVEDGE__ENTRY_KIND__PLATFORM_TLS,
    KIND_ZONE_TLS = SELVEDGE__ENTRY_KIND__ZONE_TLS,
    KIND_CERTIFICATE = SELVEDGE__ENTRY_KIND__CERTIFICATE,
    KIND_CERTIFIED_NAME = SELVEDGE__ENTRY_KIND__CERTIFIED_NAME,
    KIND_ISSUED = SELVEDGE__ENTRY_KIND__ISSUED,
    KIND_DNS_CHALLENGE = SELVEDGE__ENTRY_KIND__DNS_CHALLENGE,
    KIND_HTTP_CHALLENGE = SELVEDGE__ENTRY_KIND__HTTP_CHALLENGE,
    KIND_FIREWALL = SELVEDGE__ENTRY_KIND__FIREWALL,
    KIND_ACCESS_RULE = SELVEDGE__ENTRY_KIND__ACCESS_RULE,
    KIND_LIST = SELVEDGE__ENTRY_KIND__LIST,
    KIND_MANAGED_SET = SELVEDGE__ENTRY_KIND__MANAGED_SET,
    KIND_CHALLENGE_KEYS = SELVEDGE__ENTRY_KIND__CHALLENGE_KEYS,
    KIND_TRAFFIC = SELVEDGE__ENTRY_KIND__TRAFFIC,
    KIND_APPS = SELVEDGE__ENTRY_KIND__APPS,
    KIND_APP_FILE = SELVEDGE__ENTRY_KIND__APP_FILE,
    KIND_SIGNING_KEY = SELVEDGE__ENTRY_KIND__SIGNING_KEY,
    KIND_NSEC3_LINK = SELVEDGE__ENTRY_KIND__NSEC3_LINK,
    KIND_PACKET_RULES = SELVEDGE__ENTRY_KIND__PACKET_RULES,
    KIND_LISTED_RANGE = SELVEDGE__ENTRY_KIND__LISTED_RANGE,
    KIND_FLOOD_LIMITS = SELVEDGE__ENTRY_KIND__FLOOD_LIMITS,
    KIND_CACHE_POLICY = SELVEDGE__ENTRY_KIND__CACHE_POLICY,
    KIND_PURGE_MARK = SELVEDGE__ENTRY_KIND__PURGE_MARK,
    KIND_REQUEST_RULES = SELVEDGE__ENTRY_KIND__REQUEST_RULES,
    KIND_BULK_REDIRECTS = SELVEDGE__ENTRY_KIND__BULK_REDIRECTS,
    KIND_REDIRECT_LIST = SELVEDGE__ENTRY_KIND__REDIRECT_LIST,
    KIND_BALANCER = SELVEDGE__ENTRY_KIND__BALANCER,
    KIND_POOL = SELVEDGE__ENTRY_KIND__POOL,
    KIND_DELIVERY = SELVEDGE__ENTRY_KIND__DELIVERY,
    KIND_ERROR_PAGES = SELVEDGE__ENTRY_KIND__ERROR_PAGES,
    KIND_SPECTRUM_ALLOTMENTS = SELVEDGE__ENTRY_KIND__SPECTRUM_ALLOTMENTS,
    KIND_SPECTRUM_PORT = SELVEDGE__ENTRY_KIND__SPECTRUM_PORT,
    KIND_PRIVACY = SELVEDGE__ENTRY_KIND__PRIVACY,
    KIND_ROSTER = SELVEDGE__ENTRY_KIND__ROSTER,
    KIND_SWITCHES = SELVEDGE__ENTRY_KIND__SWITCHES,

    /* The type of a signed node's last set, whose `rdata` is like a zone's `signatures`. */
    SIGNATURES_SET = 0,
    MAX_CHALLENGE_TOKEN = 128,
    ENTRY_KEY_HEAD = STORE_ID_SIZE + 1,
    CLAIM_KEY_TAIL = 1 + 8 + STORE_ID_SIZE,
    MAX_KEY_SIZE = 1 + DOMAIN_MAX_NAME + CLAIM_KEY_TAIL,
    SCOPE_VALUE_SIZE = 8 + DIGEST_SIZE + 8 + 8 + 8,
};

/* The first label of a DnsChallenge's name, and so the last of its path. */
#define CHALLENGE_LABEL BYTES("\17_acme-challenge")

extern const uint8_t platform_scope_id[STORE_ID_SIZE];

struct store_scope {
    uint64_t version;
    struct digest digest;
    uint64_t name_count;
    uint64_t listed_count; /* Of ListedRange entries. Written only if there are any. */
    uint64_t lineage;      /* As in purge/lineage.h. Likewise written only if it is not 0. */
};

struct record_set {
    uint16_t type;
    uint16_t count;
    uint32_t ttl;
    struct bytes rdata; /* Each after its length in two bytes, as in a message. */
};

struct store_zone {
    const uint8_t *id;
    bool served;
    uint64_t precedence;
    struct bytes apex; /* A path. */
    struct bytes organization_id;
    struct record_set soa;
    struct record_set name_servers;
    bool is_unsampled;
    struct bytes signatures; /* Sets of RRSIG records, each under the type that it covers, in ascending order. */
};

/* All zero for a name that exists and has nothing. */
struct store_node {
    Selvedge__Name__Addresses addresses;
    struct bytes origins;
    struct bytes sets;
};

struct store_platform {
    struct record_set edges_v4;
    struct record_set edges_v6;
    struct ip_ranges own_ranges;
    struct ip_ranges allowed_ranges;
    struct bytes reserved_ports;
};

static inline struct bytes bytes_of_field(ProtobufCBinaryData field)
{
    return bytes_of(field.data, field.len);
}

struct bytes entry_key(const uint8_t *scope_id, uint8_t kind, struct bytes path, uint8_t key[static MAX_KEY_SIZE]);
struct bytes claim_key(const struct store_zone *zone, uint8_t key[static MAX_KEY_SIZE]);

struct bytes entry_body(struct bytes value);
struct digest entry_hash(struct bytes value);

/* A record set, or only what comes before the `length` bytes of its records. */
void write_records(struct writer *writer, uint32_t type, uint32_t ttl, const ProtobufCBinaryData *rdata, size_t count);
void write_set_head(struct writer *writer, uint32_t type, size_t count, uint32_t ttl, size_t length);

void encode_scope(struct writer *writer, const struct store_scope *scope);
void encode_platform(struct writer *writer, const Selvedge__Platform *platform);
void encode_organization(struct writer *writer, const Selvedge__Organization *organization);
void encode_zone(struct writer *writer, const Selvedge__Zone *zone);
void encode_node(struct writer *writer, const Selvedge__Name *name);
void encode_dns_challenge(struct writer *writer, const Selvedge__DnsChallenge *challenge);

struct store_scope decode_scope(struct bytes value);
struct store_platform decode_platform(struct bytes body);
struct ip_ranges decode_organization(struct bytes body);
struct store_zone decode_zone(const uint8_t *id, struct bytes body);
struct store_node decode_node(struct bytes body);
struct record_set decode_dns_challenge(struct bytes body);

/* These step through a node's `sets` and `origins`, and fail at the end. */
bool read_record_set(struct reader *reader, struct record_set *set);
bool read_origin(struct reader *reader, struct store_origin *origin);

/* Up to 255 bytes, after their length. */
static inline void write_short(struct writer *writer, struct bytes bytes)
{
    write_u8(writer, (uint8_t)bytes.length);
    write_bytes(writer, bytes);
}

static inline struct bytes read_short(struct reader *reader)
{
    return read_bytes(reader, read_u8(reader));
}

/* The next of a set's `rdata`. */
static inline struct bytes read_rdata(struct reader *reader)
{
    return read_bytes(reader, read_u16(reader));
}
