#include "keys/set_signing.h"

#include "balancing/addresses.h"
#include "base/record_types.h"
#include "keys/assembled.h"
#include "peers/standing.h"
#include "store/lookup.h"

#include <stdlib.h>

enum {
    CLASS_IN = 1
};

/* A server knows which origins are healthy, so it chooses. It can choose only among the balancer's own. */
struct balanced_wish {
    const struct address_selection *selection; /* NULL for any other set. */
    uint8_t room[BALANCED_RDATA_SIZE];
};

static bool find_addresses(const struct store_view *view, const struct store_zone *zone, struct bytes owner,
                           const struct store_node *node, uint16_t type, struct balanced_wish *wish,
                           struct record_set *records)
{
    if (!wish->selection || node->addresses != SELVEDGE__NAME__ADDRESSES__UNRESOLVED)
        return peers_find_addresses(view, node, type, records);
    struct store_match exact = {MATCH_NODE, *node, owner.length, owner.length};
    struct bytes body = store_find_balancer(view, zone, owner, &exact);
    struct store_balancer balancer = decode_balancer(body);
    return body.length && balancer_list_addresses(view, zone->organization_id.data, &balancer, type, wish->selection,
                                                  wish->room, records);
}

static bool find_set(const struct store_view *view, const struct store_zone *zone, struct bytes owner, uint16_t type,
                     struct balanced_wish *wish, struct assembled_set *set)
{
    if (!zone->served || !zone_is_signed(zone) || !bytes_start_with(owner, zone->apex) ||
        store_match_name(view, zone, owner).kind == MATCH_DELEGATION)
        return false;
    /* Not the match's node, or a server could have a wildcard's addresses signed for names without end. */
    struct store_node node = store_read_node(view, zone, owner);
    struct record_set records;
    if ((type == TYPE_A || type == TYPE_AAAA) && find_addresses(view, zone, owner, &node, type, wish, &records))
        *set = assemble_addresses(zone, owner, &records);
    else if (type == TYPE_TXT && store_find_dns_challenge(view, zone->id, owner, &records) && records.count)
        *set = assemble_challenge(zone, owner, &records, &node);
    else
        return false;
    return true;
}

/* Counts them, and fills `records` unless it is NULL. */
static size_t list_records(const struct assembled_set *set, struct bytes *records)
{
    size_t count = 0;
    for (size_t part = 0; part < COUNT_OF(set->rdata); part++) {
        for (struct reader reader = reader_on(set->rdata[part]); reader.rest.length; count++) {
            struct bytes rdata = read_rdata(&reader);
            if (records)
                records[count] = rdata;
        }
    }
    return count;
}

static bool hash_record(EVP_MD_CTX *hash, const struct assembled_set *set, struct bytes rdata)
{
    uint8_t owner[DOMAIN_MAX_NAME];
    uint8_t room[DOMAIN_MAX_NAME + 10];
    struct writer head = writer_on(room, sizeof room);
    write_bytes(&head, domain_from_path(set->owner, owner));
    write_u16(&head, set->type);
    write_u16(&head, CLASS_IN);
    write_u32(&head, set->ttl);
    write_u16(&head, (uint16_t)rdata.length);
    return EVP_DigestUpdate(hash, head.data, head.length) && EVP_DigestUpdate(hash, rdata.data, rdata.length);
}

/* In canonical order, and each once (RFC 4034, section 6.3). */
static bool hash_records(EVP_MD_CTX *hash, const struct assembled_set *set)
{
    size_t count = list_records(set, NULL);
    struct bytes *records = count ? calloc(count, sizeof *records) : NULL;
    if (!records)
        return false;
    list_records(set, records);
    qsort(records, count, sizeof *records, bytes_order);
    bool is_hashed = true;
    for (size_t i = 0; i < count && is_hashed; i++)
        is_hashed = (i && bytes_equal(records[i - 1], records[i])) || hash_record(hash, set, records[i]);
    free(records);
    return is_hashed;
}

/* RFC 4034, section 3.1.8.1. */
static bool digest_set(const struct assembled_set *set, uint16_t key_tag, uint64_t now, struct digest *digest)
{
    uint8_t room[MAX_RRSIG_SIZE];
    struct writer head = writer_on(room, sizeof room);
    write_rrsig_head(&head, set, key_tag, now);
    EVP_MD_CTX *hash = EVP_MD_CTX_new();
    bool is_digested = hash && EVP_DigestInit(hash, EVP_sha256()) && EVP_DigestUpdate(hash, head.data, head.length) &&
                       hash_records(hash, set) && EVP_DigestFinal(hash, digest->bytes, NULL);
    EVP_MD_CTX_free(hash);
    return is_digested;
}

bool keyholder_sign_set(struct keyholder *holder, const struct store_view *view, const struct key_request *request,
                        uint64_t now)
{
    struct reader input = reader_on(request->input);
    uint16_t type = read_u16(&input);
    struct bytes name = read_domain(&input);
    struct balanced_wish wish = {0};
    if (input.rest.length)
        wish.selection = (const void *)read_bytes(&input, sizeof *wish.selection).data;
    if (!reader_finished(&input))
        return false;

    struct domain_path owner;
    struct store_zone zone = decode_zone(request->zone_id, store_read_section(view, request->zone_id, KIND_ZONE));
    struct assembled_set set;
    struct store_signing_key key;
    if (!find_set(view, &zone, domain_to_path(name, &owner), type, &wish, &set) ||
        !store_find_signing_key(view, zone.id, &key))
        return false;
    struct signed_subject subject = assembled_subject(&set, &key);
    struct made_signature signature = {.made_at = now};
    if (signatures_find(&subject, now, &signature))
        return true;

    const struct private_key *opened = key_cache_open_signing_key(holder->cache, view, &holder->wrapper, zone.id, &key);
    struct digest digest;
    if (!opened || !digest_set(&set, key.tag, now, &digest) || !private_key_sign_dns(opened, &digest, signature.bytes))
        return false;
    signatures_keep(&subject, &signature);
    return true;
}
