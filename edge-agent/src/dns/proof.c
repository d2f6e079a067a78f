/* The interface that replaces these allocates, and takes longer than the hash of a name does. */
#define OPENSSL_SUPPRESS_DEPRECATED

#include "dns/proof.h"

#include <openssl/sha.h>

struct hashed_name {
    uint8_t bytes[NSEC3_HASH_SIZE];
};

static struct hashed_name hash_of(struct bytes path)
{
    uint8_t room[DOMAIN_MAX_NAME];
    struct bytes name = domain_from_path(path, room);
    struct hashed_name hash;
    SHA_CTX state;
    SHA1_Init(&state);
    SHA1_Update(&state, name.data, name.length);
    SHA1_Final(hash.bytes, &state);
    return hash;
}

static void gather(struct dns_proof *proof, const struct store_link *link)
{
    for (size_t i = 0; i < proof->count; i++)
        if (memcmp(proof->links[i].hash, link->hash, NSEC3_HASH_SIZE) == 0)
            return;
    if (proof->count < MAX_PROOF_LINKS)
        proof->links[proof->count++] = *link;
}

/* Gathers the link that covers the name. Fails, and gathers nothing, if the chain has the name itself. */
static bool cover(struct dns_proof *proof, struct bytes path)
{
    struct hashed_name hash = hash_of(path);
    struct store_link link;
    if (!store_find_covering_link(proof->view, proof->zone->id, hash.bytes, &link))
        return true;
    if (memcmp(link.hash, hash.bytes, NSEC3_HASH_SIZE) == 0)
        return false;
    gather(proof, &link);
    return true;
}

struct bytes dns_next_closer(struct bytes path, size_t length)
{
    return bytes_of(path.data, length + 1 + path.data[length]);
}

bool dns_chain_has(const struct dns_proof *proof, struct bytes path)
{
    struct store_link link;
    return store_find_link(proof->view, proof->zone->id, hash_of(path).bytes, &link);
}

void dns_prove_types(struct dns_proof *proof, struct bytes path)
{
    struct hashed_name hash = hash_of(path);
    struct store_link link;
    if (store_find_link(proof->view, proof->zone->id, hash.bytes, &link))
        gather(proof, &link);
}

void dns_prove_sole_addresses(struct dns_proof *proof, struct bytes path, uint16_t type)
{
    dns_prove_types(proof, path);
    struct hashed_name hash = hash_of(path);
    for (size_t i = 0; i < proof->count; i++)
        if (memcmp(proof->links[i].hash, hash.bytes, NSEC3_HASH_SIZE) == 0)
            proof->links[i].sole_type = type;
}

void dns_prove_wildcard(struct dns_proof *proof, struct bytes path, size_t encloser_length)
{
    cover(proof, dns_next_closer(path, encloser_length));
}

enum dns_rcode dns_prove_absence(struct dns_proof *proof, struct bytes path, size_t encloser_length)
{
    while (encloser_length < path.length && !cover(proof, dns_next_closer(path, encloser_length)))
        encloser_length = dns_next_closer(path, encloser_length).length;
    struct bytes encloser = bytes_of(path.data, encloser_length);
    dns_prove_types(proof, encloser);
    if (encloser_length == path.length)
        return DNS_NOERROR;
    struct domain_path wildcard;
    cover(proof, domain_wildcard_under(encloser, &wildcard));
    return DNS_NXDOMAIN;
}

/* Base32hex: each five bytes make eight digits. */
static void spell_hash(const uint8_t *hash, uint8_t label[static NSEC3_LABEL_SIZE])
{
    for (const uint8_t *group = hash; group < hash + NSEC3_HASH_SIZE; group += 5) {
        uint64_t bits = (uint64_t)load_u32(group) << 8 | group[4];
        for (int shift = 35; shift >= 0; shift -= 5)
            *label++ = (uint8_t) "0123456789abcdefghijklmnopqrstuv"[bits >> shift & 31];
    }
}

static void write_link(const struct dns_proof *proof, const struct store_link *link, struct bytes apex,
                       struct dns_reply *reply)
{
    uint8_t room[DOMAIN_MAX_NAME];
    struct writer owner = writer_on(room, sizeof room);
    write_u8(&owner, NSEC3_LABEL_SIZE);
    spell_hash(link->hash, writer_reserve(&owner, NSEC3_LABEL_SIZE));
    write_bytes(&owner, apex);
    struct record_set record;
    struct record_set signatures;
    if (owner.overflowed || !store_read_link(proof->view, link, &record, &signatures))
        return;

    size_t remembered_names = reply->name_count;
    dns_reply_add(reply, DNS_AUTHORITY, writer_bytes(&owner), &record);
    dns_reply_add(reply, DNS_AUTHORITY, writer_bytes(&owner), &signatures);
    /* The owner does not outlast this call. */
    reply->name_count = remembered_names;
}

void dns_proof_write(struct dns_proof *proof, struct dns_reply *reply)
{
    if (!proof->count)
        return;
    uint8_t room[DOMAIN_MAX_NAME];
    struct bytes apex = domain_from_path(proof->zone->apex, room);
    for (size_t i = 0; i < proof->count; i++)
        write_link(proof, &proof->links[i], apex, reply);
    proof->count = 0;
}
