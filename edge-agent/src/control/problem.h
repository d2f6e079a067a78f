/* Why a request was not applied, in words for the person who made the change. */
#pragma once

#include "proto/edge.pb-c.h"

#include <stdbool.h>

struct problem {
    Selvedge__Result__Outcome outcome;
    char reason[512];
};

/* Each records its outcome and returns false, for a check to return in turn. */
__attribute__((format(printf, 2, 3))) bool refuse(struct problem *problem, const char *format, ...);
bool wrong_base(struct problem *problem, const char *reason);
bool cannot_now(struct problem *problem, const char *reason);
bool out_of_memory(struct problem *problem);
