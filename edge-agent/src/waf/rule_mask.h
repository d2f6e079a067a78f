/* A subset of a managed set's rules, by position. */
#pragma once

#include "base/bytes.h"

enum {
    WAF_MAX_RULES = 512,
    RULE_MASK_LANES = WAF_MAX_RULES / 128,
};

/* Two words in one register. Left to themselves, compilers work through a mask word by word. */
typedef uint64_t mask_lane __attribute__((vector_size(16), aligned(8)));

struct rule_mask {
    union {
        uint64_t words[WAF_MAX_RULES / 64];
        mask_lane lanes[RULE_MASK_LANES];
    };
};

static inline bool mask_has(const struct rule_mask *mask, size_t rule)
{
    return mask->words[rule / 64] >> rule % 64 & 1;
}

static inline void mask_set(struct rule_mask *mask, size_t rule, bool is_member)
{
    mask->words[rule / 64] &= ~(UINT64_C(1) << rule % 64);
    mask->words[rule / 64] |= (uint64_t)is_member << rule % 64;
}

static inline void mask_add(struct rule_mask *mask, const struct rule_mask *other)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < RULE_MASK_LANES; i++)
        mask->lanes[i] |= other->lanes[i];
}

static inline void mask_keep(struct rule_mask *mask, const struct rule_mask *other)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < RULE_MASK_LANES; i++)
        mask->lanes[i] &= other->lanes[i];
}

static inline void mask_drop(struct rule_mask *mask, const struct rule_mask *other)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < RULE_MASK_LANES; i++)
        mask->lanes[i] &= ~other->lanes[i];
}

static inline bool masks_meet(const struct rule_mask *a, const struct rule_mask *b)
{
    mask_lane shared = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < RULE_MASK_LANES; i++)
        shared |= a->lanes[i] & b->lanes[i];
    return (shared[0] | shared[1]) != 0;
}

static inline bool mask_is_empty(const struct rule_mask *mask)
{
    return !masks_meet(mask, mask);
}

/* The first member from `rule` on, or WAF_MAX_RULES. */
static inline size_t mask_next(const struct rule_mask *mask, size_t rule)
{
    for (; rule < WAF_MAX_RULES; rule = (rule | 63) + 1) {
        uint64_t rest = mask->words[rule / 64] >> rule % 64;
        if (rest)
            return rule + (size_t)__builtin_ctzll(rest);
    }
    return WAF_MAX_RULES;
}
