#include "rules/members.h"

#include "rules/types.h"

#include <stdlib.h>

static bool load_texts(struct members *members, const Selvedge__Node *source, struct arena *arena)
{
    if (!(members->texts = arena_allocate(arena, members->count * sizeof *members->texts)))
        return false;
    for (size_t i = 0; i < members->count; i++) {
        const ProtobufCBinaryData *text = &source->members[i]->text;
        if (!(members->texts[i] = arena_copy(arena, bytes_of(text->data, text->len))).data)
            return false;
    }
    qsort(members->texts, members->count, sizeof *members->texts, bytes_order);
    return true;
}

static bool read_range(const Selvedge__Member *member, enum rule_type type, struct range *range,
                       struct rule_fault *fault)
{
    struct bytes first = bytes_of(member->text.data, member->text.len);
    struct bytes last = bytes_of(member->last_address.data, member->last_address.len);
    if (type == TYPE_INTEGER)
        *range = range_between(integer_value(member->first), integer_value(member->last));
    else if (first.length == last.length && (first.length == IPV4_WIDTH || first.length == IPV6_WIDTH))
        *range = range_between(address_value(first), address_value(last));
    else
        return rule_refuse(fault, "a range's ends are not two addresses of one family");
    return memcmp(range->first, range->last, range->width) <= 0 || rule_refuse(fault, "a range ends before it starts");
}

static bool load_ranges(struct members *members, const Selvedge__Node *source, enum rule_type type, struct arena *arena,
                        struct rule_fault *fault)
{
    if (!(members->ranges = arena_allocate(arena, members->count * sizeof *members->ranges)))
        return rule_lack_memory(fault);
    for (size_t i = 0; i < members->count; i++)
        if (!read_range(source->members[i], type, &members->ranges[i], fault))
            return false;
    return range_set_build(members->ranges, members->count, arena, &members->merged) || rule_lack_memory(fault);
}

const struct members *members_load(const Selvedge__Node *source, enum rule_type type, struct arena *arena,
                                   struct rule_fault *fault)
{
    struct members *members = arena_allocate(arena, sizeof *members);
    if (members)
        *members = (struct members){.count = source->n_members};
    if (!members || (type == TYPE_TEXT && !load_texts(members, source, arena))) {
        rule_lack_memory(fault);
        return NULL;
    }
    return type == TYPE_TEXT || load_ranges(members, source, type, arena, fault) ? members : NULL;
}
