/*
 * The NSEC3 records that show what a signed zone lacks (RFC 5155, section 7.2). They are gathered while a chain of
 * CNAMEs is followed, since they come after all of it. Every `path` is at or below the zone's apex.
 */
#pragma once

#include "dns/reply.h"
#include "store/dnssec.h"

enum {
    DNS_MAX_CHAIN = 16,
    MAX_PROOF_LINKS = DNS_MAX_CHAIN + 2, /* One for each wildcard on the way, and up to three for the last name. */
};

struct dns_proof {
    const struct store_view *view;
    const struct store_zone *zone;
    size_t count;
    struct store_link links[MAX_PROOF_LINKS];
};

/* The path with one label more than its first `length` bytes. */
struct bytes dns_next_closer(struct bytes path, size_t length);

bool dns_chain_has(const struct dns_proof *proof, struct bytes path);

/* That the name exists, and with which types. */
void dns_prove_types(struct dns_proof *proof, struct bytes path);

/* The same, for a balancer that has addresses of this type alone. */
void dns_prove_sole_addresses(struct dns_proof *proof, struct bytes path, uint16_t type);

/* That nothing is closer to the name than the wildcard under its first `encloser_length` bytes. */
void dns_prove_wildcard(struct dns_proof *proof, struct bytes path, size_t encloser_length);

/*
 * For a name that no node answers for. The chain may know names beyond the closest node, as for a DnsChallenge, and it
 * decides between DNS_NXDOMAIN and DNS_NOERROR.
 */
enum dns_rcode dns_prove_absence(struct dns_proof *proof, struct bytes path, size_t encloser_length);

/* Moves what has been gathered into the authority section. */
void dns_proof_write(struct dns_proof *proof, struct dns_reply *reply);
