/* Builds a reply: the question as it was asked, then records in the order of their sections, with names compressed. */
#pragma once

#include "balancing/addresses.h"
#include "dns/query.h"

enum dns_section {
    DNS_ANSWER,
    DNS_AUTHORITY,
    DNS_ADDITIONAL,
    DNS_SECTION_COUNT,
};

enum {
    DNS_REMEMBERED_NAMES = 64
};

/* What a reply is about. The lengths are those of paths, so domain_ancestor finds the names in the question's. */
struct dns_subject {
    const uint8_t *zone_id; /* NULL outside the served zones. It lasts as long as the view. */
    size_t apex_length;
    size_t existing_length; /* How much of the name exists in the zone. */
    bool is_invented;       /* Not all of it does: it is missing, below a cut, or a wildcard stands for it. */
    uint64_t valid_until;   /* When a keyholder's signature in it is replaced, in seconds since 1970. 0 without one. */
    uint16_t unsigned_type; /* Unless it is 0, the reply is SERVFAIL only until a keyholder has signed this set. */
    struct bytes unsigned_owner;        /* A path. It lasts as long as the view. */
    bool is_balanced;                   /* The reply follows origins' health, so nothing may keep it. */
    struct address_selection selection; /* What it then answers with. */
};

struct dns_reply {
    const struct dns_query *query;
    struct dns_subject subject;
    struct writer writer;
    bool is_authoritative;
    bool is_truncated;
    uint16_t counts[DNS_SECTION_COUNT];
    size_t name_count;
    struct {
        const uint8_t *data;
        uint16_t length;
        uint16_t offset;
    } names[DNS_REMEMBERED_NAMES]; /* Those that a later name can point to. */
};

/*
 * `size` is at least DNS_PLAIN_UDP_SIZE. `name` is the question's in lower case, or empty. It and all names and sets
 * added later must last until the reply is finished.
 */
void dns_reply_begin(struct dns_reply *reply, const struct dns_query *query, struct bytes name, uint8_t *buffer,
                     size_t size);

/* If the set does not fit, the reply becomes truncated. */
void dns_reply_add(struct dns_reply *reply, enum dns_section section, struct bytes owner, const struct record_set *set);

/* Adds the whole set, or else nothing. */
bool dns_reply_try_add(struct dns_reply *reply, enum dns_section section, struct bytes owner,
                       const struct record_set *set);

/* Returns the reply's length. A truncated or failed reply keeps no records. */
size_t dns_reply_finish(struct dns_reply *reply, enum dns_rcode rcode);
