#pragma once

#include "control/problem.h"
#include "store/roster.h"

bool validate_roster(const Selvedge__Roster *roster, struct problem *problem);
