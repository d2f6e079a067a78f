#include "firewall/access.h"

enum {
    TARGET_IPV4 = 1,
    TARGET_IPV6,
    TARGET_AS_NUMBER,
    TARGET_COUNTRY,
};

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

bool access_rule_is_valid(const Selvedge__AccessRule *rule)
{
    return rule->id.len == 16 &&
           (rule->action == SELVEDGE__ACTION__ALLOW ||
            (rule->action >= SELVEDGE__ACTION__BLOCK && rule->action <= SELVEDGE__ACTION__MANAGED_CHALLENGE));
}
