#include "control/validate_balancing.h"

#include "balancing/probe.h"
#include "control/validate.h"
#include "http/message.h"
#include "store/balancing.h"
#include "traffic/check.h"

#include <ctype.h>

enum {
    MAX_WEIGHT = 1000,
    MAX_TTL = 86400,
    MAX_COUNTRIES = 256,
    MAX_AFFINITY_TTL = 7 * 86400,
    MAX_AFFINITY_HEADERS = 8,
    MAX_ORIGIN_ID = 32,
    SHORTEST_PERIOD_MS = 100,
    MAX_INTERVAL_MS = 3600 * 1000,
    MAX_RETRIES = 5,
    MAX_CONSECUTIVE = 100,
    MAX_MONITOR_TEXT = 1024,
    MAX_MONITOR_HEADERS = 10,
    MAX_MONITOR_HEADER_BYTES = 4096,
    MAX_STATUS_RANGES = 16,
};

static bool is_known(const ProtobufCMessage *message, struct problem *problem)
{
    return !message->n_unknown_fields || refuse(problem, "it has a part that this edge is too old to know");
}

static bool is_among(const ProtobufCEnumDescriptor *choices, unsigned value, struct problem *problem)
{
    return protobuf_c_enum_descriptor_get_value(choices, (int)value) ||
           refuse(problem, "%u is no %s that this edge knows", value, choices->name);
}

static bool is_within(const char *what, uint64_t value, uint32_t least, uint32_t most, struct problem *problem)
{
    return (value >= least && value <= most) || refuse(problem, "%s is not within %u to %u", what, least, most);
}

static bool is_id(ProtobufCBinaryData id, struct problem *problem)
{
    return id.len == STORE_ID_SIZE || refuse(problem, "an id is not %d bytes", STORE_ID_SIZE);
}

static bool is_visible(const char *text)
{
    for (; *text; text++)
        if (!isgraph((uint8_t)*text))
            return false;
    return true;
}

static bool has_only(const char *text, const char *punctuation)
{
    for (; *text; text++)
        if (!isalnum((uint8_t)*text) && !strchr(punctuation, *text))
            return false;
    return true;
}

static bool validate_host(const char *host, struct problem *problem)
{
    return !*host || (is_hostname(host) && has_only(host, "-_.")) || refuse(problem, "a Host is not a host name");
}

static bool validate_list(Selvedge__PoolChoice *const *choices, size_t count, struct problem *problem)
{
    if (!is_within("the number of pools", count, 1, MAX_BALANCER_POOLS, problem))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!is_known(&choices[i]->base, problem) || !is_id(choices[i]->id, problem) ||
            !is_within("a pool's weight", choices[i]->weight, 0, MAX_WEIGHT, problem))
            return false;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (memcmp(choices[earlier]->id.data, choices[i]->id.data, STORE_ID_SIZE) == 0)
                return refuse(problem, "a list has one pool twice");
    }
    return true;
}

static bool validate_country(const Selvedge__CountryPools *country, struct problem *problem)
{
    const char *code = country->country;
    if (strlen(code) != 2 || strspn(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") != 2)
        return refuse(problem, "a country's code is malformed");
    return is_known(&country->base, problem) && validate_list(country->pools, country->n_pools, problem);
}

static bool validate_affinity(const Selvedge__Affinity *affinity, struct problem *problem)
{
    if (!is_known(&affinity->base, problem) ||
        !is_among(&selvedge__affinity__kind__descriptor, affinity->kind, problem) ||
        !is_among(&selvedge__affinity__failover__descriptor, affinity->failover, problem) ||
        !is_among(&selvedge__affinity__same_site__descriptor, affinity->same_site, problem) ||
        !is_among(&selvedge__affinity__secure__descriptor, affinity->secure, problem))
        return false;
    bool is_by_header = affinity->kind == SELVEDGE__AFFINITY__KIND__HEADER;
    bool is_by_cookie = affinity->kind && !is_by_header;
    if (!is_within("the cookie's lifetime", affinity->ttl, is_by_cookie, MAX_AFFINITY_TTL, problem) ||
        !is_within("the number of affinity headers", affinity->n_headers, is_by_header, MAX_AFFINITY_HEADERS, problem))
        return false;
    for (size_t i = 0; i < affinity->n_headers; i++)
        if (!*affinity->headers[i] || strlen(affinity->headers[i]) > UINT8_MAX || !is_visible(affinity->headers[i]))
            return refuse(problem, "an affinity header's name is malformed");
    return true;
}

bool validate_balancer(const Selvedge__Balancer *balancer, struct problem *problem)
{
    if (!is_known(&balancer->base, problem) || !is_id(balancer->id, problem) ||
        !is_id(balancer->fallback_pool, problem) ||
        !is_among(&selvedge__balancer__steering__descriptor, balancer->steering, problem) ||
        !is_within("the TTL", balancer->ttl, balancer->is_dns_only != 0, MAX_TTL, problem) ||
        !validate_list(balancer->pools, balancer->n_pools, problem) ||
        !is_within("the number of countries", balancer->n_countries, 0, MAX_COUNTRIES, problem))
        return false;
    if (balancer->is_dns_only && (balancer->n_countries || (balancer->affinity && balancer->affinity->kind)))
        return refuse(problem, "a DNS-only balancer can have neither affinity nor pools for countries");
    for (size_t i = 0; i < balancer->n_countries; i++)
        if (!validate_country(balancer->countries[i], problem))
            return false;
    return !balancer->affinity || validate_affinity(balancer->affinity, problem);
}

static bool validate_pool_origin(const Selvedge__PoolOrigin *origin, struct problem *problem)
{
    bool has_target = origin->target_case == SELVEDGE__POOL_ORIGIN__TARGET_HOSTNAME
                          ? is_hostname(origin->hostname)
                          : origin->target_case && (origin->address.len == 4 || origin->address.len == 16);
    if (!has_target)
        return refuse(problem, "an origin has no valid address or host name");
    return is_known(&origin->base, problem) &&
           is_within("the length of an origin's id", origin->id.len, 1, MAX_ORIGIN_ID, problem) &&
           is_within("an origin's port", origin->port, 1, UINT16_MAX, problem) &&
           is_within("an origin's TLS port", origin->tls_port, 1, UINT16_MAX, problem) &&
           is_within("an origin's weight", origin->weight, 0, MAX_WEIGHT, problem) &&
           validate_host(origin->host, problem);
}

static bool validate_header(const Selvedge__MonitorHeader *header, struct problem *problem)
{
    unsigned reserved = FIELD_CONNECTION | FIELD_CONTENT_LENGTH | FIELD_EXPECT | FIELD_HOP_BY_HOP | FIELD_HOST |
                        FIELD_TRANSFER_ENCODING | FIELD_UPGRADE;
    if (!*header->name || !has_only(header->name, "!#$%&'*+-.^_`|~"))
        return refuse(problem, "a monitor's header has a malformed name");
    if (http_field_kind(bytes_of_text(header->name)) & reserved)
        return refuse(problem, "a monitor cannot send the header %s", header->name);
    for (const char *value = header->value; *value; value++)
        if (is_control_character((uint8_t)*value))
            return refuse(problem, "a monitor's header has a control character");
    return is_known(&header->base, problem);
}

static bool validate_monitor_request(const Selvedge__Monitor *monitor, struct problem *problem)
{
    if (monitor->path[0] != '/' || strlen(monitor->path) > MAX_MONITOR_TEXT || !is_visible(monitor->path))
        return refuse(problem, "the monitor's path is malformed");
    if (!is_within("the number of headers", monitor->n_headers, 0, MAX_MONITOR_HEADERS, problem))
        return false;
    size_t size = 0;
    for (size_t i = 0; i < monitor->n_headers; i++) {
        if (!validate_header(monitor->headers[i], problem))
            return false;
        size += strlen(monitor->headers[i]->name) + strlen(monitor->headers[i]->value);
    }
    return is_within("the size of the headers", size, 0, MAX_MONITOR_HEADER_BYTES, problem) &&
           validate_host(monitor->host, problem) && (!monitor->zone_id.len || is_id(monitor->zone_id, problem));
}

static bool validate_expectations(const Selvedge__Monitor *monitor, struct problem *problem)
{
    if (!is_within("the number of status ranges", monitor->n_expected_statuses, 1, MAX_STATUS_RANGES, problem))
        return false;
    for (size_t i = 0; i < monitor->n_expected_statuses; i++) {
        const Selvedge__StatusRange *range = monitor->expected_statuses[i];
        if (!is_known(&range->base, problem) || !is_within("an expected status", range->first, 200, 599, problem) ||
            !is_within("an expected status", range->last, range->first, 599, problem))
            return false;
    }
    if (monitor->asks_for_head && *monitor->expected_body)
        return refuse(problem, "a monitor that sends HEAD cannot expect a body");
    return is_within("the expected body's length", strlen(monitor->expected_body), 0, MAX_MONITOR_TEXT, problem);
}

static bool validate_monitor(const Selvedge__Monitor *monitor, struct problem *problem)
{
    return is_known(&monitor->base, problem) &&
           is_among(&selvedge__monitor__type__descriptor, monitor->type, problem) &&
           is_within("the monitor's port", monitor->port, 0, UINT16_MAX, problem) &&
           is_within("the interval in ms", monitor->interval_ms, SHORTEST_PERIOD_MS, MAX_INTERVAL_MS, problem) &&
           is_within("the timeout in ms", monitor->timeout_ms, SHORTEST_PERIOD_MS, PROBE_MAX_TIMEOUT_MS, problem) &&
           is_within("the number of retries", monitor->retries, 0, MAX_RETRIES, problem) &&
           is_within("consecutive_up", monitor->consecutive_up, 0, MAX_CONSECUTIVE, problem) &&
           is_within("consecutive_down", monitor->consecutive_down, 0, MAX_CONSECUTIVE, problem) &&
           (monitor->type == SELVEDGE__MONITOR__TYPE__TCP ||
            (validate_monitor_request(monitor, problem) && validate_expectations(monitor, problem)));
}

bool validate_pool(const Selvedge__Pool *pool, struct problem *problem)
{
    if (!is_known(&pool->base, problem) || !is_among(&selvedge__pool__steering__descriptor, pool->steering, problem) ||
        !is_within("the number of origins", pool->n_origins, 0, MAX_POOL_ORIGINS, problem) ||
        !is_within("minimum_origins", pool->minimum_origins, 0, MAX_POOL_ORIGINS, problem))
        return false;
    for (size_t i = 0; i < pool->n_origins; i++) {
        if (!validate_pool_origin(pool->origins[i], problem))
            return false;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (bytes_equal(bytes_of_field(pool->origins[earlier]->id), bytes_of_field(pool->origins[i]->id)))
                return refuse(problem, "two origins have one id");
    }
    return !pool->monitor || validate_monitor(pool->monitor, problem);
}
