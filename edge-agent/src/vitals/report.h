/* The edge's figures and crashes, for a worker. */
#pragma once

#include "base/arena.h"
#include "proto/vitals.pb-c.h"

/* NULL when memory runs out. */
Selvedge__Vitals *vitals_report(const Selvedge__Examine *request, struct arena *arena);
