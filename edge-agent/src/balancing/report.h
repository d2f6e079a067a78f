/* What control tells the workers of pools' health. */
#pragma once

#include "base/arena.h"
#include "proto/balancing.pb-c.h"
#include "store/store.h"

/* It points into `arena` alone. NULL when that is full, and for a survey of too many organizations. */
Selvedge__HealthReport *health_report_make(const struct store_view *view, const Selvedge__Survey *survey,
                                           struct arena *arena);
