/* Makes texts out of others, in the facts' arena and at their budget's cost. Each is missing if that is exhausted. */
#pragma once

#include "rules/facts.h"
#include "rules/value.h"

enum letter_case {
    LOWER_CASE,
    UPPER_CASE,
};

enum decoding {
    DECODING_REPEATS = 1 << 0,       /* Until nothing is left to decode. */
    DECODING_TAKES_UNICODE = 1 << 1, /* `%u2601`, to UTF-8. */
    DECODING_KEEPS_PLUS = 1 << 2,
};

/* Of a boolean, an integer, an address or a text. */
struct rule_value text_of(struct rule_facts *facts, struct rule_value value);

/* The parts are texts. */
struct rule_value text_join(struct rule_facts *facts, struct rule_array parts, struct bytes separator);

/* An array of at most `limit` parts, of which the last holds the rest. */
struct rule_value text_split(struct rule_facts *facts, struct bytes text, struct bytes separator, size_t limit);

struct rule_value text_in_case(struct rule_facts *facts, struct bytes text, enum letter_case wanted);
struct rule_value text_without(struct rule_facts *facts, struct bytes text, struct bytes unwanted);

/* A `%` that starts no escape stays. */
struct rule_value text_url_decode(struct rule_facts *facts, struct bytes text, unsigned decoding);

/* In either alphabet, padded or not. Missing too if it is not Base64. */
struct rule_value text_decode_base64(struct rule_facts *facts, struct bytes text);

/* Where `sought` first is in `text`. NULL too if the budget is exhausted. */
const uint8_t *text_find(struct rule_facts *facts, struct bytes text, struct bytes sought);
