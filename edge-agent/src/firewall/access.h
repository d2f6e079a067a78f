/* IP access rules. Each is an entry of its own, found by the target in its key. */
#pragma once

#include "base/address.h"
#include "proto/firewall.pb-c.h"

bool access_target_is_valid(struct bytes target);
bool access_rule_is_valid(const Selvedge__AccessRule *rule);
