/* What the edge demands of balancers and pools. balancing.proto states it. */
#pragma once

#include "control/problem.h"

bool validate_balancer(const Selvedge__Balancer *balancer, struct problem *problem);
bool validate_pool(const Selvedge__Pool *pool, struct problem *problem);
