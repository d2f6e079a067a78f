#pragma once

#include "control/problem.h"
#include "control/request.h"

/* Writes one update into the open transaction that `view` belongs to. If it finds a problem, it writes nothing. */
bool update_apply(const struct control *control, const struct store_view *view, const Selvedge__Update *update,
                  struct problem *problem);
