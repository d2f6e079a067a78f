/*
 * What DNSSEC reads from the store. The bodies of its entries, with record sets as in format.c:
 *
 *   SigningKey  the key tag (2), the public key (64), the protobuf
 *   Nsec3Link   for each form: the families that it needs (1), its NSEC3 record as a set, its signatures as a set
 */
#pragma once

#include "proto/dnssec.pb-c.h"
#include "store/tls.h"

enum {
    DNSSEC_ALGORITHM = 13, /* ECDSA P-256 with SHA-256. */
    DNSSEC_PUBLIC_KEY_SIZE = 64,
    DNSSEC_SIGNATURE_SIZE = 64,
    RRSIG_FIXED_SIZE = 18, /* What comes before the signer's name. */
    NSEC3_HASH_SIZE = 20,
    NSEC3_LABEL_SIZE = 32, /* The hash in base32hex. */
};

/* A zone key of that algorithm, which is no secure entry point. The public key follows. */
#define SIGNING_KEY_HEAD BYTES("\1\0\3\15")

struct store_signing_key {
    uint16_t tag;
    const uint8_t *public_key;
    struct store_message message;
};

struct store_link {
    const uint8_t *hash;
    struct bytes forms;
    uint16_t sole_type; /* Set it to A or AAAA for the form that shows this type and not the other. */
};

void encode_signing_key(struct writer *writer, const Selvedge__SigningKey *key, struct bytes packed);
void encode_link(struct writer *writer, const Selvedge__Nsec3Link *link);

bool store_find_signing_key(const struct store_view *view, const uint8_t *zone_id, struct store_signing_key *key);

/* The link with exactly this hash. */
bool store_find_link(const struct store_view *view, const uint8_t *zone_id, const uint8_t *hash,
                     struct store_link *link);

/* That one, or else the one before the hash in the ring. Fails only if the zone has no links. */
bool store_find_covering_link(const struct store_view *view, const uint8_t *zone_id, const uint8_t *hash,
                              struct store_link *link);

/* The form that fits the edges' addresses, or the link's `sole_type`. */
bool store_read_link(const struct store_view *view, const struct store_link *link, struct record_set *record,
                     struct record_set *signatures);

static inline bool zone_is_signed(const struct store_zone *zone)
{
    return zone->signatures.length > 0;
}

/* The RRSIG records that the workers made for a set: of the Zone entry, and of a name. */
bool zone_find_signatures(const struct store_zone *zone, uint16_t type, struct record_set *signatures);
bool node_find_signatures(const struct store_node *node, uint16_t type, struct record_set *signatures);
