#include "waf/phrases.h"

#include <stdlib.h>

enum {
    OPENING = 4,
    OPENING_BITS = 16,
};

struct phrases {
    /* A bit for the hash of each phrase's first bytes, so that few places in a text need a search. */
    uint8_t openings[(1 << OPENING_BITS) / 8];
    bool starts_short_phrase[256];
    size_t count;
    struct bytes sorted[]; /* In lower case, and none starts with another. */
};

/* Bit 5, which is a letter's case, is left out. */
static uint32_t hash_opening(const uint8_t *at)
{
    return (load_u32(at) | 0x20202020) * 0x9e3779b1 >> (32 - OPENING_BITS);
}

struct phrases *phrases_make(const ProtobufCBinaryData *texts, size_t count, struct arena *arena)
{
    struct phrases *phrases = arena_allocate(arena, sizeof *phrases + count * sizeof *phrases->sorted);
    if (!phrases)
        return NULL;
    memset(phrases, 0, sizeof *phrases);
    for (size_t i = 0; i < count; i++) {
        uint8_t *copy = arena_allocate(arena, texts[i].len);
        if (!copy)
            return NULL;
        for (size_t at = 0; at < texts[i].len; at++)
            copy[at] = ascii_lower(texts[i].data[at]);
        phrases->sorted[i] = bytes_of(copy, texts[i].len);
    }
    qsort(phrases->sorted, count, sizeof *phrases->sorted, bytes_order);
    for (size_t i = 0; i < count; i++) {
        struct bytes phrase = phrases->sorted[i];
        if (phrases->count && bytes_start_with(phrase, phrases->sorted[phrases->count - 1]))
            continue;
        phrases->sorted[phrases->count++] = phrase;
        if (phrase.length < OPENING)
            phrases->starts_short_phrase[phrase.data[0]] = true;
        else
            phrases->openings[hash_opening(phrase.data) / 8] |= 1 << hash_opening(phrase.data) % 8;
    }
    return phrases;
}

static bool may_start_phrase(const struct phrases *phrases, struct bytes text)
{
    if (phrases->starts_short_phrase[ascii_lower(text.data[0])])
        return true;
    return text.length >= OPENING && phrases->openings[hash_opening(text.data) / 8] >> hash_opening(text.data) % 8 & 1;
}

/* The length of the phrase with which `text` starts, or 0. */
static size_t phrase_at_start(const struct phrases *phrases, struct bytes text)
{
    size_t low = 0;
    size_t high = phrases->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        struct bytes phrase = phrases->sorted[middle];
        size_t same = 0;
        while (same < phrase.length && same < text.length && phrase.data[same] == ascii_lower(text.data[same]))
            same++;
        if (same == phrase.length)
            return same;
        if (same == text.length || ascii_lower(text.data[same]) < phrase.data[same])
            high = middle;
        else
            low = middle + 1;
    }
    return 0;
}

bool phrases_find(const struct phrases *phrases, struct bytes text, struct bytes *found)
{
    for (; text.length; text = bytes_after(text, 1)) {
        size_t length = may_start_phrase(phrases, text) ? phrase_at_start(phrases, text) : 0;
        if (length) {
            *found = bytes_of(text.data, length);
            return true;
        }
    }
    return false;
}
