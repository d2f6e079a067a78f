#include "store/format.h"

#include "base/record_types.h"

enum {
    PROXIED_TTL = 60,
    CHALLENGE_TTL = 1,
};

const uint8_t platform_scope_id[STORE_ID_SIZE] = {0};

struct bytes entry_key(const uint8_t *scope_id, uint8_t kind, struct bytes path, uint8_t key[static MAX_KEY_SIZE])
{
    struct writer writer = writer_on(key, MAX_KEY_SIZE);
    write_bytes(&writer, bytes_of(scope_id, STORE_ID_SIZE));
    write_u8(&writer, kind);
    write_bytes(&writer, path);
    return writer_bytes(&writer);
}

struct bytes claim_key(const struct store_zone *zone, uint8_t key[static MAX_KEY_SIZE])
{
    struct writer writer = writer_on(key, MAX_KEY_SIZE);
    write_u8(&writer, zone->served);
    write_bytes(&writer, zone->apex);
    write_u8(&writer, 0);
    write_u64(&writer, zone->precedence);
    write_bytes(&writer, bytes_of(zone->id, STORE_ID_SIZE));
    return writer_bytes(&writer);
}

struct bytes entry_body(struct bytes value)
{
    return bytes_of(value.data, value.length < DIGEST_SIZE ? 0 : value.length - DIGEST_SIZE);
}

struct digest entry_hash(struct bytes value)
{
    return digest_from_bytes(bytes_after(value, entry_body(value).length));
}

/* A part of varying size follows its length, in four bytes. */
static size_t begin_part(struct writer *writer)
{
    write_u32(writer, 0);
    return writer->length;
}

static void end_part(struct writer *writer, size_t start)
{
    if (!writer->overflowed)
        put_u32(writer->data + start - 4, (uint32_t)(writer->length - start));
}

static struct bytes read_part(struct reader *reader)
{
    return read_bytes(reader, read_u32(reader));
}

void encode_scope(struct writer *writer, const struct store_scope *scope)
{
    write_u64(writer, scope->version);
    write_bytes(writer, digest_bytes(&scope->digest));
    write_u64(writer, scope->name_count);
    if (scope->listed_count || scope->lineage)
        write_u64(writer, scope->listed_count);
    if (scope->lineage)
        write_u64(writer, scope->lineage);
}

struct store_scope decode_scope(struct bytes value)
{
    struct reader reader = reader_on(value);
    struct store_scope scope;
    scope.version = read_u64(&reader);
    scope.digest = digest_from_bytes(read_bytes(&reader, DIGEST_SIZE));
    scope.name_count = read_u64(&reader);
    scope.listed_count = reader.rest.length ? read_u64(&reader) : 0;
    scope.lineage = reader.rest.length ? read_u64(&reader) : 0;
    return scope;
}

void write_set_head(struct writer *writer, uint32_t type, size_t count, uint32_t ttl, size_t length)
{
    write_u16(writer, (uint16_t)type);
    write_u16(writer, (uint16_t)count);
    write_u32(writer, ttl);
    write_u32(writer, (uint32_t)length);
}

void write_records(struct writer *writer, uint32_t type, uint32_t ttl, const ProtobufCBinaryData *rdata, size_t count)
{
    write_set_head(writer, type, count, ttl, 0);
    size_t part = writer->length;
    for (size_t i = 0; i < count; i++) {
        write_u16(writer, (uint16_t)rdata[i].len);
        write_bytes(writer, bytes_of_field(rdata[i]));
    }
    end_part(writer, part);
}

static void write_record_set(struct writer *writer, const Selvedge__RecordSet *set)
{
    write_records(writer, set->type, set->ttl, set->rdata, set->n_rdata);
}

static void write_signatures(struct writer *writer, const Selvedge__RecordSet *set)
{
    if (set->n_signatures)
        write_records(writer, set->type, set->ttl, set->signatures, set->n_signatures);
}

bool read_record_set(struct reader *reader, struct record_set *set)
{
    set->type = read_u16(reader);
    set->count = read_u16(reader);
    set->ttl = read_u32(reader);
    set->rdata = read_part(reader);
    return !reader->failed;
}

static void write_ranges(struct writer *writer, Selvedge__AddressRange *const *ranges, size_t count)
{
    size_t part = begin_part(writer);
    for (size_t i = 0; i < count; i++) {
        struct ip_range range = {.prefix_length = (uint8_t)ranges[i]->prefix_length};
        ip_address_from_bytes(bytes_of_field(ranges[i]->address), &range.address);
        write_bytes(writer, bytes_of(&range, sizeof range));
    }
    end_part(writer, part);
}

static struct ip_ranges read_ranges(struct reader *reader)
{
    struct bytes part = read_part(reader);
    return (struct ip_ranges){(const struct ip_range *)part.data, part.length / sizeof(struct ip_range)};
}

static void write_edge_addresses(struct writer *writer, const Selvedge__Platform *platform, uint16_t size)
{
    size_t part = begin_part(writer);
    for (size_t i = 0; i < platform->n_edge_addresses; i++) {
        if (platform->edge_addresses[i].len == size) {
            write_u16(writer, size);
            write_bytes(writer, bytes_of_field(platform->edge_addresses[i]));
        }
    }
    end_part(writer, part);
}

static struct record_set read_edge_addresses(struct reader *reader, uint16_t type, uint16_t size)
{
    struct bytes rdata = read_part(reader);
    return (struct record_set){type, (uint16_t)(rdata.length / (2 + size)), PROXIED_TTL, rdata};
}

void encode_platform(struct writer *writer, const Selvedge__Platform *platform)
{
    write_edge_addresses(writer, platform, 4);
    write_edge_addresses(writer, platform, 16);
    write_ranges(writer, platform->own_ranges, platform->n_own_ranges);
    write_ranges(writer, platform->allowed_origin_ranges, platform->n_allowed_origin_ranges);
    for (size_t i = 0; i < platform->n_reserved_ports; i++)
        write_u16(writer, (uint16_t)platform->reserved_ports[i]);
}

struct store_platform decode_platform(struct bytes body)
{
    struct reader reader = reader_on(body);
    struct store_platform platform;
    platform.edges_v4 = read_edge_addresses(&reader, TYPE_A, 4);
    platform.edges_v6 = read_edge_addresses(&reader, TYPE_AAAA, 16);
    platform.own_ranges = read_ranges(&reader);
    platform.allowed_ranges = read_ranges(&reader);
    platform.reserved_ports = reader.rest;
    return platform;
}

void encode_organization(struct writer *writer, const Selvedge__Organization *organization)
{
    write_ranges(writer, organization->allowed_origin_ranges, organization->n_allowed_origin_ranges);
}

struct ip_ranges decode_organization(struct bytes body)
{
    struct reader reader = reader_on(body);
    return read_ranges(&reader);
}

void encode_zone(struct writer *writer, const Selvedge__Zone *zone)
{
    struct domain_path apex;
    write_u8(writer, zone->served != 0);
    write_u64(writer, zone->precedence);
    write_short(writer, domain_to_path(bytes_of_field(zone->name), &apex));
    write_short(writer, bytes_of_field(zone->organization_id));
    write_record_set(writer, zone->soa);
    write_record_set(writer, zone->name_servers);
    if (zone->is_unsampled || zone->soa->n_signatures)
        write_u8(writer, zone->is_unsampled != 0);
    write_signatures(writer, zone->name_servers);
    write_signatures(writer, zone->soa);
}

struct store_zone decode_zone(const uint8_t *id, struct bytes body)
{
    struct reader reader = reader_on(body);
    struct store_zone zone;
    zone.id = id;
    zone.served = read_u8(&reader);
    zone.precedence = read_u64(&reader);
    zone.apex = read_short(&reader);
    zone.organization_id = read_short(&reader);
    read_record_set(&reader, &zone.soa);
    read_record_set(&reader, &zone.name_servers);
    zone.is_unsampled = read_u8(&reader);
    zone.signatures = reader.rest;
    return zone;
}

static void write_origin(struct writer *writer, const Selvedge__Origin *origin)
{
    bool is_named = origin->target_case == SELVEDGE__ORIGIN__TARGET_HOSTNAME;
    write_short(writer, is_named ? BYTES("") : bytes_of_field(origin->address));
    write_short(writer, is_named ? bytes_of_text(origin->hostname) : BYTES(""));
    write_u16(writer, (uint16_t)origin->port);
    write_u16(writer, (uint16_t)origin->tls_port);
}

bool read_origin(struct reader *reader, struct store_origin *origin)
{
    origin->address = (struct ip_address){0};
    ip_address_from_bytes(read_short(reader), &origin->address);
    origin->hostname = read_short(reader);
    origin->port = read_u16(reader);
    origin->tls_port = read_u16(reader);
    return !reader->failed;
}

void encode_node(struct writer *writer, const Selvedge__Name *name)
{
    write_u8(writer, (uint8_t)name->addresses);
    size_t part = begin_part(writer);
    for (size_t i = 0; i < name->n_origins; i++)
        write_origin(writer, name->origins[i]);
    end_part(writer, part);
    bool is_signed = false;
    for (size_t i = 0; i < name->n_sets; i++) {
        write_record_set(writer, name->sets[i]);
        is_signed |= name->sets[i]->n_signatures > 0;
    }
    if (!is_signed)
        return;
    write_set_head(writer, SIGNATURES_SET, 0, 0, 0);
    part = writer->length;
    for (size_t i = 0; i < name->n_sets; i++)
        write_signatures(writer, name->sets[i]);
    end_part(writer, part);
}

struct store_node decode_node(struct bytes body)
{
    struct reader reader = reader_on(body);
    struct store_node node;
    node.addresses = read_u8(&reader);
    node.origins = read_part(&reader);
    node.sets = reader.rest;
    return node;
}

static bool repeats_earlier_value(const Selvedge__DnsChallenge *challenge, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (strcmp(challenge->values[i], challenge->values[index]) == 0)
            return true;
    return false;
}

void encode_dns_challenge(struct writer *writer, const Selvedge__DnsChallenge *challenge)
{
    for (size_t i = 0; i < challenge->n_values; i++) {
        if (repeats_earlier_value(challenge, i))
            continue;
        struct bytes value = bytes_of_text(challenge->values[i]);
        write_u16(writer, (uint16_t)(1 + value.length));
        write_short(writer, value);
    }
}

struct record_set decode_dns_challenge(struct bytes body)
{
    struct record_set set = {TYPE_TXT, 0, CHALLENGE_TTL, body};
    for (struct reader reader = reader_on(body); reader.rest.length; read_rdata(&reader))
        set.count++;
    return set;
}
