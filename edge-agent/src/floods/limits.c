#include "floods/limits.h"

#include "store/candidate.h"
#include "store/format.h"
#include "store/switches.h"

enum {
    MAX_RESPONSES = 1000000,
    MAX_SLIP = 10,
    MIN_FLOOD_QUERIES = 100,
    MAX_QUERIES = 10000000,
    MAX_CALM_SECONDS = 3600,

    THRESHOLDS_FOR_EACH_CORE = 4, /* With the default, a third of what a server can answer. */
    PROVEN_PREFIXES_IN_THRESHOLD = 4,

    SECOND_MS = 1000,
    /* What passes at once when a flood begins has to fit into the sockets' buffers. */
    SHARE_BURST_MS = 200,
    FLOOD_BURST_MS = 50,
};

const Selvedge__FloodLimits flood_default_limits = {
    .base = PROTOBUF_C_MESSAGE_INIT(&selvedge__flood_limits__descriptor),
    .responses_per_second = 200,
    .slip = 1,
    .flood_queries_per_second = 20000,
    .calm_seconds = 30,
};

bool validate_flood_limits(const Selvedge__FloodLimits *limits, struct problem *problem)
{
    if (limits->responses_per_second > MAX_RESPONSES)
        return refuse(problem, "the limit on responses is above %d", MAX_RESPONSES);
    if (!limits->slip || limits->slip > MAX_SLIP)
        return refuse(problem, "the slip is not from 1 to %d", MAX_SLIP);
    if (limits->zone_queries_per_second > MAX_QUERIES)
        return refuse(problem, "the limit on a zone's queries is above %d", MAX_QUERIES);
    uint32_t threshold = limits->flood_queries_per_second;
    if (threshold && (threshold < MIN_FLOOD_QUERIES || threshold > MAX_QUERIES))
        return refuse(problem, "a flood's rate is neither 0 nor from %d to %d", MIN_FLOOD_QUERIES, MAX_QUERIES);
    if (!limits->calm_seconds || limits->calm_seconds > MAX_CALM_SECONDS)
        return refuse(problem, "the calm after a flood is not from 1 to %d seconds", MAX_CALM_SECONDS);
    return true;
}

bool flood_limits_read(const struct store_view *view, Selvedge__FloodLimits *limits)
{
    if (switched_off(view) & MODULE(FLOOD_LIMITS)) {
        *limits = flood_default_limits;
        limits->responses_per_second = limits->flood_queries_per_second = 0;
        return true;
    }
    struct bytes packed = store_read_in_force(view, KIND_FLOOD_LIMITS);
    if (!packed.length) {
        *limits = flood_default_limits;
        return true;
    }
    Selvedge__FloodLimits *stored = selvedge__flood_limits__unpack(NULL, packed.length, packed.data);
    if (!stored)
        return false;
    *limits = *stored;
    limits->base = flood_default_limits.base;
    selvedge__flood_limits__free_unpacked(stored, NULL);
    return true;
}

static struct flood_rate rate_of(uint64_t per_second, uint32_t burst_ms)
{
    if (!per_second)
        return (struct flood_rate){0};
    uint32_t interval = per_second < NANOSECONDS_PER_SECOND ? (uint32_t)(NANOSECONDS_PER_SECOND / per_second) : 1;
    uint32_t burst = burst_ms * (NANOSECONDS_PER_SECOND / SECOND_MS);
    return (struct flood_rate){interval, burst > interval ? burst : interval};
}

void flood_limits_apply(const Selvedge__FloodLimits *limits, size_t cores, struct flood_limits *rates)
{
    uint64_t threshold = limits->flood_queries_per_second;
    *rates = (struct flood_limits){
        .responses = rate_of(limits->responses_per_second, SECOND_MS),
        .zone = rate_of(limits->zone_queries_per_second, SECOND_MS),
        .share = rate_of(threshold / FLOOD_SHARES_IN_THRESHOLD, SHARE_BURST_MS),
        .threshold = rate_of(threshold, FLOOD_BURST_MS),
        .pool = rate_of(threshold * THRESHOLDS_FOR_EACH_CORE * cores, FLOOD_BURST_MS),
        .proven = rate_of(threshold / PROVEN_PREFIXES_IN_THRESHOLD, SHARE_BURST_MS),
        .slip = limits->slip,
    };
}
