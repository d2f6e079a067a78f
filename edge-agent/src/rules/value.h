/* What a field or a part of an expression comes to. A value owns nothing. */
#pragma once

#include "base/bytes.h"

enum rule_value_kind {
    VALUE_MISSING,
    VALUE_BOOLEAN,
    VALUE_INTEGER,
    VALUE_TEXT,
    VALUE_ADDRESS,
    VALUE_ARRAY,
    VALUE_MAP,
};

struct rule_pair {
    struct bytes name;
    struct bytes value;
};

struct rule_array {
    const struct rule_value *items;
    size_t count;
};

/* A name may come many times. Its value in the language is the array of all that it is paired with. */
struct rule_map {
    const struct rule_pair *pairs;
    size_t count;
};

struct rule_value {
    enum rule_value_kind kind;
    bool folds_names; /* The keys of this map are its names in lower case. */
    union {
        int64_t number;    /* A boolean is 0 or 1. */
        struct bytes text; /* An address is 4 or 16 bytes. */
        struct rule_array array;
        struct rule_map map;
    };
};

#define MISSING_VALUE ((struct rule_value){.kind = VALUE_MISSING})

static inline struct rule_value boolean_value(bool is_true)
{
    return (struct rule_value){.kind = VALUE_BOOLEAN, .number = is_true};
}

static inline struct rule_value integer_value(int64_t number)
{
    return (struct rule_value){.kind = VALUE_INTEGER, .number = number};
}

static inline struct rule_value size_value(uint64_t size)
{
    return integer_value(size > INT64_MAX ? INT64_MAX : (int64_t)size);
}

static inline struct rule_value text_value(struct bytes text)
{
    return (struct rule_value){.kind = VALUE_TEXT, .text = text};
}

static inline struct rule_value address_value(struct bytes address)
{
    return (struct rule_value){.kind = VALUE_ADDRESS, .text = address};
}

static inline struct rule_value array_value(const struct rule_value *items, size_t count)
{
    return (struct rule_value){.kind = VALUE_ARRAY, .array = {items, count}};
}

static inline struct rule_value map_value(const struct rule_pair *pairs, size_t count)
{
    return (struct rule_value){.kind = VALUE_MAP, .map = {pairs, count}};
}

static inline bool value_is_true(struct rule_value value)
{
    return value.kind == VALUE_BOOLEAN && value.number;
}
