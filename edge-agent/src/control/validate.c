#include "control/validate.h"

#include "base/record_types.h"
#include "store/format.h"

enum {
    MAX_EDGE_ADDRESSES = 1024,
    MAX_RANGES = 4096,
    MAX_RESERVED_PORTS = 4096,
    MAX_SETS = 256,
    MAX_TTL = INT32_MAX, /* RFC 2181, section 8 */
};

static bool is_address(ProtobufCBinaryData address)
{
    return address.len == 4 || address.len == 16;
}

static bool validate_ranges(Selvedge__AddressRange *const *ranges, size_t count, struct problem *problem)
{
    if (count > MAX_RANGES)
        return refuse(problem, "a list has more than %d address ranges", MAX_RANGES);
    for (size_t i = 0; i < count; i++)
        if (!is_address(ranges[i]->address) || ranges[i]->prefix_length > ranges[i]->address.len * 8)
            return refuse(problem, "an address range is malformed");
    return true;
}

bool validate_platform(const Selvedge__Platform *platform, struct problem *problem)
{
    if (platform->n_edge_addresses > MAX_EDGE_ADDRESSES)
        return refuse(problem, "there are more than %d edge addresses", MAX_EDGE_ADDRESSES);
    for (size_t i = 0; i < platform->n_edge_addresses; i++)
        if (!is_address(platform->edge_addresses[i]))
            return refuse(problem, "an edge address is neither 4 nor 16 bytes");
    if (platform->n_reserved_ports > MAX_RESERVED_PORTS)
        return refuse(problem, "there are more than %d reserved ports", MAX_RESERVED_PORTS);
    for (size_t i = 0; i < platform->n_reserved_ports; i++)
        if (platform->reserved_ports[i] > UINT16_MAX)
            return refuse(problem, "a reserved port is above 65535");
    return validate_ranges(platform->own_ranges, platform->n_own_ranges, problem) &&
           validate_ranges(platform->allowed_origin_ranges, platform->n_allowed_origin_ranges, problem);
}

bool validate_organization(const Selvedge__Organization *organization, struct problem *problem)
{
    return validate_ranges(organization->allowed_origin_ranges, organization->n_allowed_origin_ranges, problem);
}

static bool rdata_is_well_formed(uint32_t type, struct bytes rdata)
{
    struct reader reader = reader_on(rdata);
    struct rdata_shape shape = rdata_shape_of(type);
    if (type == TYPE_A || type == TYPE_AAAA) {
        read_bytes(&reader, type == TYPE_A ? 4 : 16);
    } else if (type == TYPE_TXT) {
        do
            read_bytes(&reader, read_u8(&reader));
        while (reader.rest.length);
    } else if (shape.names) {
        read_bytes(&reader, shape.before);
        for (size_t i = 0; i < shape.names; i++)
            read_domain(&reader);
        read_bytes(&reader, shape.after);
    } else {
        read_bytes(&reader, rdata.length);
    }
    return reader_finished(&reader) && rdata.length <= UINT16_MAX;
}

static bool validate_set(const Selvedge__RecordSet *set, struct problem *problem)
{
    if (!set->type || set->type > UINT16_MAX || record_type_is_meta(set->type) || set->type == TYPE_DNAME)
        return refuse(problem, "records of type %u cannot be served", set->type);
    if (set->ttl > MAX_TTL)
        return refuse(problem, "the TTL of type %u is above %d", set->type, MAX_TTL);
    size_t most = set->type == TYPE_CNAME || set->type == TYPE_SOA ? 1 : UINT16_MAX;
    if (!set->n_rdata || set->n_rdata > most)
        return refuse(problem, "there are %zu records of type %u", set->n_rdata, set->type);
    for (size_t i = 0; i < set->n_rdata; i++)
        if (!rdata_is_well_formed(set->type, bytes_of_field(set->rdata[i])))
            return refuse(problem, "a record of type %u is malformed", set->type);
    return true;
}

bool validate_zone(const Selvedge__Zone *zone, struct problem *problem)
{
    if (!domain_is_valid(bytes_of_field(zone->name)))
        return refuse(problem, "its name is malformed");
    if (zone->organization_id.len && zone->organization_id.len != STORE_ID_SIZE)
        return refuse(problem, "its organization's id is not %d bytes", STORE_ID_SIZE);
    if (!zone->soa || zone->soa->type != TYPE_SOA)
        return refuse(problem, "it has no SOA record");
    if (!zone->name_servers || zone->name_servers->type != TYPE_NS)
        return refuse(problem, "it has no NS records");
    return validate_set(zone->soa, problem) && validate_set(zone->name_servers, problem);
}

bool is_hostname(const char *text)
{
    struct bytes hostname = bytes_of_text(text);
    for (size_t i = 0; i < hostname.length; i++)
        if (hostname.data[i] <= ' ' || hostname.data[i] > '~')
            return false;
    uint8_t name[DOMAIN_MAX_NAME];
    return domain_from_text(hostname, name).length == hostname.length + 2;
}

bool validate_origin(const Selvedge__Origin *origin, struct problem *problem)
{
    bool has_target = (origin->target_case == SELVEDGE__ORIGIN__TARGET_ADDRESS && is_address(origin->address)) ||
                      (origin->target_case == SELVEDGE__ORIGIN__TARGET_HOSTNAME && is_hostname(origin->hostname));
    if (!has_target)
        return refuse(problem, "an origin has no valid address or host name");
    if (!origin->port || origin->port > UINT16_MAX || origin->tls_port > UINT16_MAX)
        return refuse(problem, "an origin's port is out of range");
    return true;
}

static bool validate_place(const Selvedge__Name *name, uint32_t type, bool is_apex, struct problem *problem)
{
    if (type == TYPE_SOA || (type == TYPE_NS && is_apex))
        return refuse(problem, "the SOA record and the apex's NS records belong in the zone's entry");
    if (type == TYPE_CNAME && (is_apex || name->n_sets > 1))
        return refuse(problem, "a CNAME record stands beside other records");
    bool gives_addresses = type == TYPE_A || type == TYPE_AAAA || type == TYPE_CNAME;
    if (gives_addresses && name->addresses != SELVEDGE__NAME__ADDRESSES__RECORDS)
        return refuse(problem, "it has records of type %u, though its addresses come from elsewhere", type);
    return true;
}

bool validate_name(const Selvedge__Name *name, bool is_apex, struct problem *problem)
{
    if (!protobuf_c_enum_descriptor_get_value(&selvedge__name__addresses__descriptor, (int)name->addresses))
        return refuse(problem, "its source of addresses is unknown to this edge");
    if (name->n_sets > MAX_SETS)
        return refuse(problem, "it has records of more than %d types", MAX_SETS);
    if (name->n_origins > STORE_MAX_ORIGINS)
        return refuse(problem, "it has more than %d origins", STORE_MAX_ORIGINS);

    for (size_t i = 0; i < name->n_sets; i++) {
        if (i && name->sets[i]->type <= name->sets[i - 1]->type)
            return refuse(problem, "its record sets are not in ascending order of type");
        if (!validate_set(name->sets[i], problem) || !validate_place(name, name->sets[i]->type, is_apex, problem))
            return false;
    }
    for (size_t i = 0; i < name->n_origins; i++)
        if (!validate_origin(name->origins[i], problem))
            return false;
    return true;
}

bool validate_privacy(const Selvedge__Privacy *privacy, struct problem *problem)
{
    bool is_known =
        (unsigned)privacy->addresses <= SELVEDGE__PRIVACY__ADDRESSES__OMITTED && !privacy->base.n_unknown_fields;
    return is_known || refuse(problem, "it asks for something that is unknown to this edge");
}
