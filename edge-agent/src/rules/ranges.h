/* Sets of addresses or of integers, as ranges that are searched by halving. */
#pragma once

#include "base/arena.h"
#include "rules/value.h"

enum {
    IPV4_WIDTH = 4,
    INTEGER_WIDTH = 8,
    IPV6_WIDTH = 16,
};

/* Both ends belong to it. They are big-endian, and what `width` leaves of them is zero. */
struct range {
    uint8_t width;
    uint8_t first[IPV6_WIDTH];
    uint8_t last[IPV6_WIDTH];
};

/* Each holds pairs of first and last, ascending and disjoint. */
struct range_set {
    struct bytes ipv4;
    struct bytes ipv6;
    struct bytes integers;
};

/* From two integers, or from two addresses of one family. */
struct range range_between(struct rule_value first, struct rule_value last);

/* Sorts `ranges`, which may overlap. Fails if the arena runs out. */
bool range_set_build(struct range *ranges, size_t count, struct arena *arena, struct range_set *set);
bool range_set_holds(const struct range_set *set, struct rule_value value);

/* For pairs as in a set, of which each end is as wide as `key`. */
bool pairs_hold(struct bytes pairs, struct bytes key);
bool pairs_are_ordered(struct bytes pairs, size_t width);
