/* Keeps credentials out of what the edge tells of a request. A value is one if its name or shape says so. */
#pragma once

#include "base/writer.h"

/* What stands in a credential's place. It is a plain word, so that no managed rule objects to a masked sample. */
#define MASK BYTES("MASKED")

enum {
    MAX_MATCH_TEXT = 256
};

/* What a rule found. Nothing in it is masked or cut short yet. */
struct match {
    struct bytes rule_id; /* Of a managed rule. Empty for an expression. */
    struct bytes field;   /* As Match.field in events.proto: `ARGS:note`, `http.request.headers["accept"]`. */
    struct bytes name;    /* Of the header, argument or XML element, where `field` lacks it and it is known. */
    struct bytes text;    /* What matched, transformed or not. */
    struct bytes whole;   /* The field's value as it arrived, which shows whether `text` may come from a credential. */
    uint32_t score;
};

/* Copies as much as fits of a URL or a body, without the values that have a credential's name. */
void mask_text(struct writer *out, struct bytes text);

/* The same of a text's first `size` bytes, at a cost that the rest does not raise. It may give the text itself. */
struct bytes mask_start(struct bytes text, uint8_t *buffer, size_t size);

/* Copies a header's value. Cookies keep their names, and Authorization its scheme. */
void mask_header(struct writer *out, struct bytes name, struct bytes value);

/* What may be shown of a match: at most MAX_MATCH_TEXT bytes. */
struct bytes mask_match(const struct match *match, uint8_t buffer[static MAX_MATCH_TEXT]);
