/* A pool and a balancer with one of everything, as the workers would send them. */
#pragma once

#include "../support/sample.h"

#define SAMPLE_POOL_ID "the sample pool."

/* Its origins are 203.0.113.1, 203.0.113.2, which is disabled, and one by name. */
Selvedge__Pool sample_pool(struct arena *arena);

Selvedge__Balancer sample_balancer(struct arena *arena);
