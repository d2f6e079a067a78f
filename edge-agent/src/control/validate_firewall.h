/* What the edge demands of the firewall's entries. */
#pragma once

#include "control/problem.h"
#include "proto/firewall.pb-c.h"

bool validate_access_rule(const Selvedge__AccessRule *rule, struct problem *problem);
