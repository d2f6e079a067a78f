/* What the filter's maps hold. Both the XDP program and the agent are compiled with this. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_LISTENERS = 16384, /* With a wildcard counted once for each of the machine's addresses. */
    MAX_LISTED_RANGES = 250000,
    MAX_SIGNATURES = 64,
    SIGNATURE_ID_SIZE = 16,
    NAME_ROOM = 256,
    ADDRESS_FAMILY_BITS = 32, /* Of `is_ipv6`, which every prefix in the trie starts with. */
};

/* In network order. An IPv4 address is the first word, and the others are zero. */
struct packet_address {
    uint32_t is_ipv6;
    uint32_t words[4];
};

struct listener_key {
    struct packet_address address;
    uint16_t port;
    uint16_t protocol;
};

/* What a listener's key maps to. */
enum listener_role {
    LISTENS_FOR_DNS = 1,
    LISTENS_AS_PROXY,
};

struct range_key {
    uint32_t prefix_length;
    struct packet_address address;
};

enum listing {
    UNLISTED,
    LISTED_AS_BLOCKED,
    LISTED_AS_ALLOWED,
};

enum {
    IPV4_SET_BITS = 16,
    IPV4_SETS = 1 << IPV4_SET_BITS,
    IPV4_SLOTS_IN_A_SET = 8, /* One cache line. */
};

/* A slot has an address in its low half and the listing above, or is 0. It is written in one piece, and never moved. */
struct ipv4_set {
    uint64_t slots[IPV4_SLOTS_IN_A_SET];
};

static inline uint32_t ipv4_set_of(uint32_t address)
{
    return (uint32_t)(address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - IPV4_SET_BITS));
}

struct span {
    uint16_t first;
    uint16_t last;
};

struct signature {
    uint8_t id[SIGNATURE_ID_SIZE];
    struct span source_ports;
    struct span destination_ports;
    struct span lengths;
    uint16_t query_type; /* These three are 0 for any. */
    uint8_t protocol;
    uint8_t name_length;
    bool includes_subdomains;
    bool only_counts;
    uint64_t name[NAME_ROOM / 8]; /* In lower case, and then zeros. */
};

enum traffic_class {
    CLASS_UDP,
    CLASS_SYN,
    CLASS_TCP,
    CLASS_COUNT,
};

struct filter_rules {
    uint32_t packet_intervals[CLASS_COUNT]; /* In nanoseconds. 0 for no limit. */
    uint32_t ipv4_mask;
    uint32_t ipv6_mask[2];
    uint32_t signature_count;
    uint8_t reflection_ports[65536 / 8];
    struct signature signatures[MAX_SIGNATURES];
};

/* Control writes the rules that are not in force and then switches, so that no packet meets half of a change. */
struct filter_settings {
    uint64_t seed; /* Keeps senders from choosing which slots of a table they fall into. */
    uint32_t in_force;
    bool has_lists;
    struct filter_rules rules[2];
};

/* Numbered as DropCount.Reason is. */
enum drop_reason {
    NOT_DROPPED,
    DROP_BLOCK_LIST,
    DROP_SIGNATURE,
    DROP_REFLECTION,
    DROP_SOURCE_RATE,
    DROP_FRAGMENT,
    DROP_REASON_COUNT,
};

/* One CPU's. */
struct filter_counts {
    uint64_t judged;
    struct {
        uint64_t packets;
        uint64_t bytes;
    } drops[DROP_REASON_COUNT];
};
