#include "base/bytes.h"

int bytes_compare(struct bytes a, struct bytes b)
{
    size_t shared = a.length < b.length ? a.length : b.length;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

int bytes_order(const void *a, const void *b)
{
    return bytes_compare(*(const struct bytes *)a, *(const struct bytes *)b);
}

bool bytes_contain(struct bytes text, struct bytes part)
{
    return !part.length || (text.length && memmem(text.data, text.length, part.data, part.length));
}

static uint64_t mix(uint64_t state, uint64_t word)
{
    state = (state ^ word) * 0x9e3779b97f4a7c15; /* 2^64 over the golden ratio */
    return state ^ state >> 32;
}

uint64_t bytes_hash(struct bytes bytes, uint64_t seed)
{
    uint64_t state = mix(seed, bytes.length);
    uint64_t word;
    size_t at = 0;
    for (; at + sizeof word <= bytes.length; at += sizeof word) {
        memcpy(&word, bytes.data + at, sizeof word);
        state = mix(state, word);
    }
    for (word = 0; at < bytes.length; at++)
        word = word << 8 | bytes.data[at];
    return mix(mix(state, word), seed);
}

bool bytes_to_number(struct bytes text, uint64_t max, uint64_t *number)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < text.length; i++) {
        uint8_t digit = (uint8_t)(text.data[i] - '0');
        if (digit > 9 || digit > max || sum > (max - digit) / 10)
            return false;
        sum = sum * 10 + digit;
    }
    *number = sum;
    return text.length > 0;
}
