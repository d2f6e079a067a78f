#include "balancing/report.h"

#include "balancing/findings.h"
#include "balancing/health.h"

#include <stdio.h>
#include <time.h>

enum {
    MAX_SURVEYED = 1000,
    REASON_SIZE = 160,
};

static const char *const causes[] = {
    [FAILURE_FORBIDDEN_ORIGIN] = "The address is private or reserved, and the operator has not allowed it",
    [FAILURE_ORIGIN_MALFORMED] = "The response is not valid HTTP",
    [FAILURE_ORIGIN_HEAD_TOO_LARGE] = "The response's headers are too large",
    [FAILURE_ORIGIN_HUNG_UP] = "The connection closed before the response was complete",
    [FAILURE_ORIGIN_REFUSED] = "The connection was refused",
    [FAILURE_ORIGIN_CONNECT_TIMEOUT] = "Connecting timed out",
    [FAILURE_ORIGIN_UNREACHABLE] = "There is no route to the address",
    [FAILURE_ORIGIN_TOO_SLOW] = "The response timed out",
    [FAILURE_ORIGIN_UNRESOLVED] = "The name did not resolve",
    [FAILURE_ORIGIN_NOT_TLS] = "The port does not speak TLS",
    [FAILURE_ORIGIN_OLD_TLS] = "The origin offers neither TLS 1.2 nor 1.3",
    [FAILURE_ORIGIN_UNKNOWN_NAME] = "The origin's TLS does not know the host name",
    [FAILURE_ORIGIN_WANTS_CERTIFICATE] = "The origin demands a client certificate",
    [FAILURE_ORIGIN_REJECTS_CERTIFICATE] = "The origin refused the client certificate",
    [FAILURE_ORIGIN_HANDSHAKE_TIMEOUT] = "The TLS handshake timed out",
    [FAILURE_ORIGIN_HANDSHAKE] = "The TLS handshake failed",
    [FAILURE_ORIGIN_SELF_SIGNED] = "The certificate is self-signed",
    [FAILURE_ORIGIN_UNKNOWN_ISSUER] = "The certificate does not lead to a trusted authority",
    [FAILURE_ORIGIN_EXPIRED] = "The certificate has expired",
    [FAILURE_ORIGIN_NOT_YET_VALID] = "The certificate is not valid yet",
    [FAILURE_ORIGIN_MISNAMED] = "The certificate is for other host names",
    [FAILURE_ORIGIN_REVOKED] = "The Origin CA certificate is revoked, or is not of the monitor's probe_zone",
    [FAILURE_ORIGIN_WEAK_CERTIFICATE] = "The certificate's key or signature is too weak",
    [FAILURE_ORIGIN_INVALID_CERTIFICATE] = "The certificate is damaged, or not meant for a server",
};

/* The number comes from a process that faces the network, so it may be any. */
static const char *cause_of(unsigned failure)
{
    return failure < COUNT_OF(causes) && causes[failure] ? causes[failure] : "The origin did not answer";
}

static enum http_failure trouble_of(const struct load *load, uint64_t now)
{
    enum http_failure trouble = load_trouble(load, CHANNEL_TLS, now);
    return trouble ? trouble : load_trouble(load, CHANNEL_PLAIN, now);
}

static char *explain(const struct finding *finding, enum http_failure trouble, struct arena *arena)
{
    char reason[REASON_SIZE] = "";
    if (finding->last.fault == CHECK_GOT_WRONG_STATUS)
        snprintf(reason, sizeof reason, "The status %u is not an expected one.", finding->last.status);
    else if (finding->last.fault == CHECK_GOT_WRONG_BODY)
        snprintf(reason, sizeof reason, "The body lacks the expected text.");
    else if (finding->last.fault)
        snprintf(reason, sizeof reason, "%s.", cause_of(finding->last.failure));
    else if (finding->state == FINDING_UNHEALTHY)
        snprintf(reason, sizeof reason, "The last check passed, but not yet enough in a row.");
    else if (trouble)
        snprintf(reason, sizeof reason, "Requests keep failing. %s.", cause_of(trouble));
    return (char *)arena_copy(arena, bytes_of(reason, strlen(reason) + 1)).data;
}

static ProtobufCBinaryData copy_field(struct bytes bytes, struct arena *arena)
{
    return (ProtobufCBinaryData){bytes.length, (uint8_t *)arena_copy(arena, bytes).data};
}

static Selvedge__OriginHealth *describe_origin(const struct store_pool *pool, const struct pool_origin *origin,
                                               uint64_t now, struct arena *arena)
{
    Selvedge__OriginHealth *health = arena_allocate(arena, sizeof *health);
    if (!health)
        return NULL;
    bool is_disabled = pool->disabled_at || origin->disabled_at;
    struct finding finding = pool->monitor.length && !is_disabled ? finding_of(origin->key) : (struct finding){0};
    const struct load *load = load_find(origin->key);
    enum http_failure trouble = is_disabled ? FAILURE_NONE : trouble_of(load, now);

    selvedge__origin_health__init(health);
    if (is_disabled)
        health->state = SELVEDGE__ORIGIN_HEALTH__STATE__DISABLED;
    else if (finding.state == FINDING_UNHEALTHY)
        health->state = SELVEDGE__ORIGIN_HEALTH__STATE__UNHEALTHY;
    else if (trouble)
        health->state = SELVEDGE__ORIGIN_HEALTH__STATE__FAILING;
    else if (finding.state)
        health->state = SELVEDGE__ORIGIN_HEALTH__STATE__HEALTHY;
    health->id = copy_field(origin->id, arena);
    health->reason = explain(&finding, trouble, arena);
    health->status = finding.last.status;
    health->round_trip_ms = finding.last.round_trip_ms;
    health->checked_at = finding.checked_at;
    health->outstanding = load_outstanding(load);
    return health->id.data && health->reason ? health : NULL;
}

static Selvedge__PoolHealth *describe_pool(const struct store_view *view, ProtobufCBinaryData organization_id,
                                           const uint8_t *id, uint64_t now, struct arena *arena)
{
    struct store_pool pool;
    store_read_pool(view, organization_id.data, id, &pool);
    Selvedge__PoolHealth *health = arena_allocate(arena, sizeof *health);
    if (!health)
        return NULL;
    selvedge__pool_health__init(health);
    health->organization_id = organization_id;
    health->id = copy_field(bytes_of(id, STORE_ID_SIZE), arena);
    health->is_healthy = pool_has_enough(&pool, pool_working_origins(&pool, CHANNEL_PLAIN, now) &
                                                    pool_working_origins(&pool, CHANNEL_TLS, now));
    health->origins = arena_allocate(arena, pool.origin_count * sizeof(Selvedge__OriginHealth *));
    if (!health->id.data || !health->origins)
        return NULL;
    for (size_t i = 0; i < pool.origin_count; i++)
        if (!(health->origins[health->n_origins++] = describe_origin(&pool, &pool.origins[i], now, arena)))
            return NULL;
    return health;
}

static const uint8_t *next_pool(const struct store_view *view, ProtobufCBinaryData organization_id, const uint8_t *id)
{
    return organization_id.len == STORE_ID_SIZE ? store_next_pool(view, organization_id.data, id) : NULL;
}

Selvedge__HealthReport *health_report_make(const struct store_view *view, const Selvedge__Survey *survey,
                                           struct arena *arena)
{
    if (survey->n_organization_ids > MAX_SURVEYED)
        return NULL;
    size_t count = 0;
    for (size_t i = 0; i < survey->n_organization_ids; i++)
        for (const uint8_t *id = NULL; (id = next_pool(view, survey->organization_ids[i], id));)
            count++;
    Selvedge__HealthReport *report = arena_allocate(arena, sizeof *report);
    if (!report)
        return NULL;
    selvedge__health_report__init(report);
    if (!(report->pools = arena_allocate(arena, count * sizeof(Selvedge__PoolHealth *))))
        return NULL;

    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    uint64_t now = (uint64_t)clock.tv_sec * 1000 + (uint64_t)clock.tv_nsec / 1000000;
    for (size_t i = 0; i < survey->n_organization_ids; i++)
        for (const uint8_t *id = NULL; (id = next_pool(view, survey->organization_ids[i], id));)
            if (!(report->pools[report->n_pools++] = describe_pool(view, survey->organization_ids[i], id, now, arena)))
                return NULL;
    return report;
}
