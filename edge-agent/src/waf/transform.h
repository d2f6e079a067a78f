/* What is done to a value before it is compared. Each takes time in proportion to the value. */
#pragma once

#include "proto/managed.pb-c.h"
#include "waf/symbols.h"

#define TRANSFORMATION(name) SELVEDGE__CONDITION__TRANSFORMATION__##name

enum {
    TRANSFORMATION_COUNT = TRANSFORMATION(UTF8_TO_UNICODE) + 1
};

bool transformation_exists(Selvedge__Condition__Transformation kind);

/* How many bytes `transform` may write for a text of this length. */
size_t transformation_room(Selvedge__Condition__Transformation kind, size_t length);
size_t transform(Selvedge__Condition__Transformation kind, struct bytes text, uint8_t *out);

/* A text with none of these keeps its symbols. With EVERY_SYMBOL even the empty text may change. */
symbol_set transformation_triggers(Selvedge__Condition__Transformation kind);

/* Such a one changes the case of any text, whatever its triggers. */
static inline bool transformation_lowers(Selvedge__Condition__Transformation kind)
{
    return kind == TRANSFORMATION(LOWERCASE) || kind == TRANSFORMATION(CMD_LINE);
}
