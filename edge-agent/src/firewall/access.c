#include "firewall/access.h"

#include "firewall/check.h"

static bool is_in_country_code(uint8_t byte)
{
    return (byte >= 'A' && byte <= 'Z') || (byte >= '0' && byte <= '9');
}

bool access_target_is_valid(struct bytes target)
{
    if (!target.length)
        return false;
    size_t length = target.length - 1;
    switch (target.data[0]) {
    case TARGET_IPV4:
        return length >= 2 && length <= 4;
    case TARGET_IPV6:
        return length == 4 || length == 6 || length == 8 || length == 16;
    case TARGET_AS_NUMBER:
        return length == 4;
    case TARGET_COUNTRY:
        return length == 2 && is_in_country_code(target.data[1]) && is_in_country_code(target.data[2]);
    default:
        return false;
    }
}

unsigned access_rank(Selvedge__Action action)
{
    if (action == SELVEDGE__ACTION__ALLOW)
        return 3;
    return action == SELVEDGE__ACTION__BLOCK ? 2 : action_is_challenge(action);
}

bool access_rule_is_valid(const Selvedge__AccessRule *rule)
{
    return rule->id.len == FIREWALL_ID_SIZE && access_rank(rule->action);
}
