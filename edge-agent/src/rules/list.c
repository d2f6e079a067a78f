#include "rules/list.h"

#include "base/reader.h"
#include "proto/rules.pb-c.h"
#include "rules/ranges.h"

enum {
    MAX_HOSTNAME = 255,
    END_SIZE = 4,
    WIRE_NUMBER = 0,
    WIRE_BYTES = 2,
};

struct list {
    uint64_t kind;
    struct bytes narrow_ranges;
    struct bytes wide_ranges;
    struct bytes hostnames;
    struct bytes hostname_ends;
};

static uint64_t read_varint(struct reader *reader)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = read_u8(reader);
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    reader_fail(reader);
    return 0;
}

/* Not by protobuf-c, which would copy megabytes for each lookup. */
static bool read_list(struct bytes packed, struct list *list)
{
    *list = (struct list){0};
    struct bytes *const by_number[] = {
        [2] = &list->narrow_ranges, &list->wide_ranges, &list->hostnames, &list->hostname_ends};
    struct reader reader = reader_on(packed);
    while (reader.rest.length) {
        uint64_t tag = read_varint(&reader);
        uint64_t number = read_varint(&reader);
        if (tag == (1 << 3 | WIRE_NUMBER))
            list->kind = number;
        else if (tag % 8 == WIRE_BYTES && tag / 8 < COUNT_OF(by_number) && by_number[tag / 8])
            *by_number[tag / 8] = read_bytes(&reader, number);
        else
            return false;
    }
    return !reader.failed;
}

static struct bytes hostname_at(const struct list *list, size_t index)
{
    size_t start = index ? load_u32(list->hostname_ends.data + END_SIZE * (index - 1)) : 0;
    return bytes_of(list->hostnames.data + start, load_u32(list->hostname_ends.data + END_SIZE * index) - start);
}

static const char *check_hostnames(const struct list *list)
{
    struct reader ends = reader_on(list->hostname_ends);
    size_t start = 0;
    for (size_t i = 0; ends.rest.length; i++) {
        size_t end = read_u32(&ends);
        if (end <= start || end - start > MAX_HOSTNAME || end > list->hostnames.length)
            return "a hostname in the list is empty, too long or cut short";
        if (i && bytes_compare(hostname_at(list, i - 1), hostname_at(list, i)) >= 0)
            return "the list's hostnames are not in ascending order";
        start = end;
    }
    for (size_t i = 0; i < start; i++)
        if (list->hostnames.data[i] != ascii_lower(list->hostnames.data[i]))
            return "a hostname in the list is not in lower case";
    return start == list->hostnames.length ? NULL : "something follows the list's last hostname";
}

const char *rule_list_check(struct bytes packed)
{
    struct list list;
    if (!read_list(packed, &list))
        return "the list is malformed";
    if (list.kind < SELVEDGE__LIST__KIND__ADDRESSES || list.kind > SELVEDGE__LIST__KIND__HOSTNAMES)
        return "the list is of an unknown kind";
    bool is_of_hostnames = list.kind == SELVEDGE__LIST__KIND__HOSTNAMES;
    if ((is_of_hostnames ? list.narrow_ranges.length : list.hostnames.length + list.hostname_ends.length) ||
        (list.wide_ranges.length && list.kind != SELVEDGE__LIST__KIND__ADDRESSES))
        return "the list has items of another kind than its own";
    if (!pairs_are_ordered(list.narrow_ranges, IPV4_WIDTH) || !pairs_are_ordered(list.wide_ranges, IPV6_WIDTH))
        return "the list's ranges are not whole, ascending and disjoint";
    return check_hostnames(&list);
}

static bool has_item(const struct list *list, struct bytes item)
{
    for (size_t low = 0, high = list->hostname_ends.length / END_SIZE; low < high;) {
        size_t middle = (low + high) / 2;
        int order = bytes_compare(item, hostname_at(list, middle));
        if (order == 0)
            return true;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return false;
}

static bool holds_hostname(const struct list *list, struct bytes text)
{
    uint8_t name[MAX_HOSTNAME];
    if (text.length > sizeof name)
        return false;
    for (size_t i = 0; i < text.length; i++)
        name[i] = ascii_lower(text.data[i]);
    bool is_held = has_item(list, bytes_of(name, text.length));
    for (size_t dot = 1; dot < text.length && !is_held; dot++)
        if (name[dot] == '.') {
            name[dot - 1] = '*';
            is_held = has_item(list, bytes_of(name + dot - 1, text.length - dot + 1));
        }
    return is_held;
}

bool rule_list_holds(struct bytes packed, struct rule_value value)
{
    struct list list;
    if (!read_list(packed, &list))
        return false;
    if (list.kind == SELVEDGE__LIST__KIND__ADDRESSES && value.kind == VALUE_ADDRESS)
        return pairs_hold(value.text.length == IPV4_WIDTH ? list.narrow_ranges : list.wide_ranges, value.text);
    if (list.kind == SELVEDGE__LIST__KIND__AS_NUMBERS && value.kind == VALUE_INTEGER) {
        uint8_t key[4];
        put_u32(key, (uint32_t)value.number);
        return value.number == load_u32(key) && pairs_hold(list.narrow_ranges, bytes_of(key, sizeof key));
    }
    return value.kind == VALUE_TEXT && holds_hostname(&list, value.text);
}
