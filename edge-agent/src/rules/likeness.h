/* Texts are alike if they differ only in the bit of ASCII case, letters or not. That is told a word at a time. */
#pragma once

#include "base/bytes.h"

enum {
    CASE_BIT = 0x20
};

#define CASE_BITS (CASE_BIT * (UINT64_MAX / UINT8_MAX))

static inline uint64_t word_at(const uint8_t *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

static inline bool are_alike(struct bytes a, struct bytes b)
{
    if (a.length != b.length)
        return false;
    uint64_t difference = 0;
    if (a.length < sizeof difference) {
        for (size_t i = 0; i < a.length; i++)
            difference |= a.data[i] ^ b.data[i];
        return !(difference & ~CASE_BITS);
    }
    size_t last = a.length - sizeof difference;
    for (size_t i = 0; i < last; i += sizeof difference)
        difference |= word_at(a.data + i) ^ word_at(b.data + i);
    difference |= word_at(a.data + last) ^ word_at(b.data + last);
    return !(difference & ~CASE_BITS);
}
