/* What the edge demands of the entries of delivery.proto. */
#pragma once

#include "control/problem.h"
#include "proto/delivery.pb-c.h"

bool validate_delivery(const Selvedge__Delivery *delivery, struct problem *problem);
bool validate_error_pages(const Selvedge__ErrorPages *pages, struct problem *problem);
