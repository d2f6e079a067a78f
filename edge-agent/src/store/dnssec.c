#include "store/dnssec.h"

#include "base/record_types.h"
#include "store/lookup.h"
#include "store/tables.h"

enum {
    NEEDS_IPV4 = 1,
    NEEDS_IPV6 = 2,
};

/* SHA-1, no flags, no extra iterations, no salt, and the length of the hash that follows. */
#define NSEC3_HEAD BYTES("\1\0\0\0\0\24")

/* RFC 4034, appendix B. */
static uint16_t key_tag_of(struct bytes dnskey)
{
    uint32_t sum = 0;
    for (size_t at = 0; at + 1 < dnskey.length; at += 2)
        sum += load_u16(dnskey.data + at);
    return (uint16_t)(sum + (sum >> 16));
}

void encode_signing_key(struct writer *writer, const Selvedge__SigningKey *key, struct bytes packed)
{
    write_u16(writer, key_tag_of(bytes_of_field(key->dnskey)));
    write_bytes(writer, bytes_after(bytes_of_field(key->dnskey), SIGNING_KEY_HEAD.length));
    write_bytes(writer, packed);
}

bool store_find_signing_key(const struct store_view *view, const uint8_t *zone_id, struct store_signing_key *key)
{
    struct bytes value;
    if (!store_find_entry(view, zone_id, KIND_SIGNING_KEY, BYTES(""), &value))
        return false;
    struct reader reader = reader_on(entry_body(value));
    key->tag = read_u16(&reader);
    key->public_key = read_bytes(&reader, DNSSEC_PUBLIC_KEY_SIZE).data;
    key->message = (struct store_message){reader.rest, entry_hash(value)};
    return !reader.failed;
}

static void write_form(struct writer *writer, const Selvedge__Nsec3Link *link, const Selvedge__Nsec3Form *form)
{
    write_u8(writer, (form->needs_ipv4 ? NEEDS_IPV4 : 0) | (form->needs_ipv6 ? NEEDS_IPV6 : 0));
    size_t length = NSEC3_HEAD.length + link->next.len + form->type_bit_maps.len;
    write_set_head(writer, TYPE_NSEC3, 1, link->ttl, 2 + length);
    write_u16(writer, (uint16_t)length);
    write_bytes(writer, NSEC3_HEAD);
    write_bytes(writer, bytes_of_field(link->next));
    write_bytes(writer, bytes_of_field(form->type_bit_maps));
    write_records(writer, TYPE_RRSIG, link->ttl, form->signatures, form->n_signatures);
}

void encode_link(struct writer *writer, const Selvedge__Nsec3Link *link)
{
    for (size_t i = 0; i < link->n_forms; i++)
        write_form(writer, link, link->forms[i]);
}

bool store_find_link(const struct store_view *view, const uint8_t *zone_id, const uint8_t *hash,
                     struct store_link *link)
{
    uint8_t buffer[MAX_KEY_SIZE];
    struct bytes key = entry_key(zone_id, KIND_NSEC3_LINK, bytes_of(hash, NSEC3_HASH_SIZE), buffer);
    struct store_row row;
    if (!table_recall(view, TABLE_ENTRIES, key, &row)) {
        if (!table_first(view, TABLE_ENTRIES, key, &row))
            return false;
        table_remember(view, TABLE_ENTRIES, key, row);
    }
    *link = (struct store_link){.hash = row.key.data + ENTRY_KEY_HEAD, .forms = entry_body(row.value)};
    return true;
}

static bool find_link_before(const struct store_view *view, const uint8_t *zone_id, const uint8_t *hash,
                             struct store_link *link)
{
    uint8_t buffer[MAX_KEY_SIZE];
    struct bytes key = entry_key(zone_id, KIND_NSEC3_LINK, bytes_of(hash, NSEC3_HASH_SIZE), buffer);
    /* With one more byte, it sorts right after the link with this hash. */
    buffer[key.length] = 0;
    struct store_row row;
    if (!table_last_before(view, TABLE_ENTRIES, bytes_of(buffer, key.length + 1), &row) ||
        row.key.length != key.length || memcmp(row.key.data, buffer, ENTRY_KEY_HEAD) != 0)
        return false;
    *link = (struct store_link){.hash = row.key.data + ENTRY_KEY_HEAD, .forms = entry_body(row.value)};
    return true;
}

bool store_find_covering_link(const struct store_view *view, const uint8_t *zone_id, const uint8_t *hash,
                              struct store_link *link)
{
    uint8_t highest[NSEC3_HASH_SIZE];
    memset(highest, UINT8_MAX, sizeof highest);
    return find_link_before(view, zone_id, hash, link) || find_link_before(view, zone_id, highest, link);
}

static unsigned families_of_edges(const struct store_view *view)
{
    struct store_platform platform = decode_platform(store_read_section(view, platform_scope_id, KIND_PLATFORM));
    return (platform.edges_v4.count ? NEEDS_IPV4 : 0) | (platform.edges_v6.count ? NEEDS_IPV6 : 0);
}

bool store_read_link(const struct store_view *view, const struct store_link *link, struct record_set *record,
                     struct record_set *signatures)
{
    for (struct reader forms = reader_on(link->forms);;) {
        unsigned needs = read_u8(&forms);
        if (!read_record_set(&forms, record) || !read_record_set(&forms, signatures))
            return false;
        if (link->sole_type ? needs == (link->sole_type == TYPE_A ? NEEDS_IPV4 : NEEDS_IPV6)
                            : !needs || !(needs & ~families_of_edges(view)))
            return true;
    }
}

static bool find_signatures(struct bytes all, uint16_t type, struct record_set *signatures)
{
    if (!node_find_set(&(struct store_node){.sets = all}, type, signatures))
        return false;
    signatures->type = TYPE_RRSIG;
    return true;
}

bool zone_find_signatures(const struct store_zone *zone, uint16_t type, struct record_set *signatures)
{
    return find_signatures(zone->signatures, type, signatures);
}

bool node_find_signatures(const struct store_node *node, uint16_t type, struct record_set *signatures)
{
    struct reader sets = reader_on(node->sets);
    for (struct record_set set; read_record_set(&sets, &set);)
        if (set.type == SIGNATURES_SET)
            return find_signatures(set.rdata, type, signatures);
    return false;
}
