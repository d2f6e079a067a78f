#include "rules/ranges.h"

#include "base/writer.h"

#include <stdlib.h>

/* With the sign bit turned over, integers order as their bytes do. */
static struct bytes key_of(struct rule_value value, uint8_t room[static INTEGER_WIDTH])
{
    if (value.kind == VALUE_ADDRESS)
        return value.text;
    uint64_t ordered = (uint64_t)value.number ^ UINT64_C(1) << 63;
    put_u32(room, (uint32_t)(ordered >> 32));
    put_u32(room + 4, (uint32_t)ordered);
    return bytes_of(room, INTEGER_WIDTH);
}

static inline bool is_below(const uint8_t *a, const uint8_t *b, size_t width)
{
    size_t at = 0;
    while (at + 4 < width && load_u32(a + at) == load_u32(b + at))
        at += 4;
    return load_u32(a + at) < load_u32(b + at);
}

struct range range_between(struct rule_value first, struct rule_value last)
{
    uint8_t room[INTEGER_WIDTH];
    struct bytes key = key_of(first, room);
    struct range range = {.width = (uint8_t)key.length};
    memcpy(range.first, key.data, range.width);
    memcpy(range.last, key_of(last, room).data, range.width);
    return range;
}

static int by_first(const void *a, const void *b)
{
    return memcmp(((const struct range *)a)->first, ((const struct range *)b)->first, IPV6_WIDTH);
}

static bool merge(const struct range *sorted, size_t count, size_t width, struct arena *arena, struct bytes *pairs)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += sorted[i].width == width ? 2 * width : 0;
    struct writer merged = writer_on(arena_allocate(arena, size), size);
    if (!merged.data)
        return false;
    for (const struct range *range = sorted; range < sorted + count; range++) {
        if (range->width != width)
            continue;
        uint8_t *last = merged.length ? merged.data + merged.length - width : NULL;
        if (!last || is_below(last, range->first, width)) {
            write_bytes(&merged, bytes_of(range->first, width));
            write_bytes(&merged, bytes_of(range->last, width));
        } else if (is_below(last, range->last, width)) {
            memcpy(last, range->last, width);
        }
    }
    *pairs = writer_bytes(&merged);
    return true;
}

bool range_set_build(struct range *ranges, size_t count, struct arena *arena, struct range_set *set)
{
    qsort(ranges, count, sizeof *ranges, by_first);
    return merge(ranges, count, IPV4_WIDTH, arena, &set->ipv4) && merge(ranges, count, IPV6_WIDTH, arena, &set->ipv6) &&
           merge(ranges, count, INTEGER_WIDTH, arena, &set->integers);
}

bool range_set_holds(const struct range_set *set, struct rule_value value)
{
    uint8_t room[INTEGER_WIDTH];
    struct bytes key = key_of(value, room);
    return pairs_hold(key.length == IPV4_WIDTH ? set->ipv4 : key.length == IPV6_WIDTH ? set->ipv6 : set->integers, key);
}

static inline bool search_pairs(struct bytes pairs, struct bytes key)
{
    size_t pair_size = 2 * key.length;
    size_t count = pairs.length / pair_size;
    const uint8_t *pair = pairs.data;
    /* Narrows to the last pair that does not start above the key. */
    for (; count > 1; count -= count / 2) {
        const uint8_t *middle = pair + count / 2 * pair_size;
        pair = is_below(key.data, middle, key.length) ? pair : middle;
    }
    return count && !is_below(key.data, pair, key.length) && !is_below(pair + key.length, key.data, key.length);
}

bool pairs_hold(struct bytes pairs, struct bytes key)
{
    /* With the commonest width as a constant, each step is one comparison and no branch. */
    return key.length == IPV4_WIDTH ? search_pairs(pairs, bytes_of(key.data, IPV4_WIDTH)) : search_pairs(pairs, key);
}

bool pairs_are_ordered(struct bytes pairs, size_t width)
{
    if (pairs.length % (2 * width))
        return false;
    for (size_t at = 0; at < pairs.length; at += 2 * width) {
        const uint8_t *first = pairs.data + at;
        if (is_below(first + width, first, width) || (at && !is_below(first - width, first, width)))
            return false;
    }
    return true;
}
