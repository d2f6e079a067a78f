/* What the edge demands of the firewall's entries. */
#pragma once

#include "control/entry.h"
#include "proto/firewall.pb-c.h"
#include "proto/traffic.pb-c.h"

bool validate_access_rule(const Selvedge__AccessRule *rule, struct problem *problem);
bool validate_redirect_list(const Selvedge__RedirectList *list, struct problem *problem);
bool validate_list(struct bytes packed, struct problem *problem);
bool validate_firewall(const struct entry_context *context, const Selvedge__Firewall *firewall, struct bytes packed,
                       struct problem *problem);
