#include "firewall/access.h"

#include "firewall/check.h"

static void add_target(struct access_targets *targets, uint8_t kind, struct bytes value)
{
    targets->items[targets->count].bytes[0] = kind;
    memcpy(targets->items[targets->count].bytes + 1, value.data, value.length);
    targets->items[targets->count++].length = (uint8_t)(1 + value.length);
}

struct access_targets access_targets_of(const struct ip_address *client, struct geo_place place)
{
    static const uint8_t ipv4_prefixes[] = {4, 3, 2, 0};
    static const uint8_t ipv6_prefixes[] = {16, 8, 6, 4, 0};
    struct access_targets targets = {0};
    bool is_ipv4 = client->length == 4;
    for (const uint8_t *length = is_ipv4 ? ipv4_prefixes : ipv6_prefixes; *length; length++)
        add_target(&targets, is_ipv4 ? TARGET_IPV4 : TARGET_IPV6, bytes_of(client->bytes, *length));
    uint8_t as_number[4];
    put_u32(as_number, place.as_number);
    if (place.as_number)
        add_target(&targets, TARGET_AS_NUMBER, bytes_of(as_number, sizeof as_number));
    if (place.country[0])
        add_target(&targets, TARGET_COUNTRY, bytes_of(place.country, sizeof place.country));
    return targets;
}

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
