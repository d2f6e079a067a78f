#include "control/validate_roster.h"

#include <stdlib.h>

enum {
    MIN_PROBE_MS = 10,
    MAX_PROBE_MS = 600 * 1000,
};

static bool is_address(ProtobufCBinaryData field)
{
    struct ip_address address;
    return ip_address_from_bytes(bytes_of_field(field), &address);
}

static bool is_probe_time(uint32_t milliseconds)
{
    return milliseconds >= MIN_PROBE_MS && milliseconds <= MAX_PROBE_MS;
}

static bool is_peer_name(struct bytes name)
{
    for (size_t i = 0; i < name.length; i++)
        if (name.data[i] <= ' ' || name.data[i] > '~')
            return false;
    return name.length && name.length <= MAX_PEER_NAME;
}

static bool validate_peer(const Selvedge__Peer *peer, size_t address_count, struct problem *problem)
{
    if (!is_peer_name(bytes_of_text(peer->name)))
        return refuse(problem, "a peer's name is not 1 to %d visible characters", MAX_PEER_NAME);
    for (size_t i = 0; i < peer->n_addresses; i++)
        if (i >= address_count || peer->addresses[i] >= address_count)
            return refuse(problem, "%s has an address that is not listed", peer->name);
    if (peer->n_health_endpoints > MAX_HEALTH_ENDPOINTS)
        return refuse(problem, "%s has more than %d health endpoints", peer->name, MAX_HEALTH_ENDPOINTS);
    for (size_t i = 0; i < peer->n_health_endpoints; i++) {
        const Selvedge__HealthEndpoint *endpoint = peer->health_endpoints[i];
        if (!is_address(endpoint->address) || !endpoint->port || endpoint->port > UINT16_MAX)
            return refuse(problem, "a health endpoint of %s is malformed", peer->name);
    }
    return true;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool validate_names_differ(const Selvedge__Roster *roster, struct problem *problem)
{
    const char *names[MAX_PEERS];
    for (size_t i = 0; i < roster->n_peers; i++)
        names[i] = roster->peers[i]->name;
    qsort(names, roster->n_peers, sizeof *names, compare_names);
    for (size_t i = 1; i < roster->n_peers; i++)
        if (strcmp(names[i - 1], names[i]) == 0)
            return refuse(problem, "%s comes twice", names[i]);
    return true;
}

bool validate_roster(const Selvedge__Roster *roster, struct problem *problem)
{
    if (roster->n_addresses > MAX_ROSTER_ADDRESSES || roster->n_peers > MAX_PEERS)
        return refuse(problem, "it has more than %d addresses or %d peers", MAX_ROSTER_ADDRESSES, MAX_PEERS);
    if (!is_probe_time(roster->probe_pause_ms) || !is_probe_time(roster->probe_timeout_ms))
        return refuse(problem, "the probes' pause or timeout is not %d to %d ms", MIN_PROBE_MS, MAX_PROBE_MS);
    for (size_t i = 0; i < roster->n_addresses; i++)
        if (!is_address(roster->addresses[i]))
            return refuse(problem, "an address is neither 4 nor 16 bytes");
    for (size_t i = 0; i < roster->n_peers; i++)
        if (!validate_peer(roster->peers[i], roster->n_addresses, problem))
            return false;
    return validate_names_differ(roster, problem);
}
