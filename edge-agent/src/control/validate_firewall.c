#include "control/validate_firewall.h"

#include "firewall/access.h"

bool validate_access_rule(const Selvedge__AccessRule *rule, struct problem *problem)
{
    return access_rule_is_valid(rule) || refuse(problem, "its id or its action is not valid");
}
