#include "hot/epochs.h"

#include "base/record_types.h"

enum {
    ENTANGLED_FAMILY = 0
};

static uint16_t family_at(const struct hot_plan *plan, struct bytes apex)
{
    return bytes_hash(apex, plan->seed) % HOT_FAMILIES;
}

/*
 * A parent may take over a child's DS, also where a CNAME leads to it. The platform's zone has a name for each host of
 * every other.
 */
uint16_t hot_family_of(const struct hot_plan *plan, const struct hot_question *question,
                       const struct dns_subject *subject)
{
    if (question->type == TYPE_DS || memcmp(subject->zone_id, platform_scope_id, STORE_ID_SIZE) == 0)
        return ENTANGLED_FAMILY;
    struct domain_path room;
    struct bytes path = domain_to_path(question->name, &room);
    return family_at(plan, bytes_of(path.data, subject->apex_length));
}

bool hot_answers_depend_on(uint8_t entry_kind)
{
    switch (entry_kind) {
    case SELVEDGE__ENTRY_KIND__ORGANIZATION:
    case SELVEDGE__ENTRY_KIND__PLATFORM_TLS:
    case SELVEDGE__ENTRY_KIND__ZONE_TLS:
    case SELVEDGE__ENTRY_KIND__CERTIFICATE:
    case SELVEDGE__ENTRY_KIND__CERTIFIED_NAME:
    case SELVEDGE__ENTRY_KIND__ISSUED:
    case SELVEDGE__ENTRY_KIND__HTTP_CHALLENGE:
    case SELVEDGE__ENTRY_KIND__FIREWALL:
    case SELVEDGE__ENTRY_KIND__ACCESS_RULE:
    case SELVEDGE__ENTRY_KIND__LIST:
    case SELVEDGE__ENTRY_KIND__MANAGED_SET:
    case SELVEDGE__ENTRY_KIND__CHALLENGE_KEYS:
    case SELVEDGE__ENTRY_KIND__TRAFFIC:
    case SELVEDGE__ENTRY_KIND__REQUEST_RULES:
    case SELVEDGE__ENTRY_KIND__BULK_REDIRECTS:
    case SELVEDGE__ENTRY_KIND__REDIRECT_LIST:
    case SELVEDGE__ENTRY_KIND__APPS:
    case SELVEDGE__ENTRY_KIND__APP_FILE:
    case SELVEDGE__ENTRY_KIND__PACKET_RULES:
    case SELVEDGE__ENTRY_KIND__LISTED_RANGE:
    case SELVEDGE__ENTRY_KIND__FLOOD_LIMITS:
    case SELVEDGE__ENTRY_KIND__CACHE_POLICY:
    case SELVEDGE__ENTRY_KIND__PURGE_MARK:
    case SELVEDGE__ENTRY_KIND__DELIVERY:
    case SELVEDGE__ENTRY_KIND__ERROR_PAGES:
    case SELVEDGE__ENTRY_KIND__POOL:
        return false;
    default:
        return true;
    }
}

static void end_family(struct hot_plan *plan, uint16_t family)
{
    __atomic_add_fetch(&plan->family_epochs[family], 1, __ATOMIC_SEQ_CST);
}

/* A zone that comes or goes takes names from whichever zone is above it, or gives them back. */
static void end_zones_above(struct hot_plan *plan, struct bytes apex)
{
    for (size_t length = 0; length < apex.length; length += 1 + apex.data[length])
        end_family(plan, family_at(plan, bytes_of(apex.data, length)));
}

void hot_end_zone(struct hot_plan *plan, const uint8_t *scope_id, struct bytes before, struct bytes after)
{
    struct store_zone zones[] = {decode_zone(scope_id, before), decode_zone(scope_id, after)};
    bool stays = zones[0].served == zones[1].served && bytes_equal(zones[0].apex, zones[1].apex);
    for (size_t i = 0; i < COUNT_OF(zones); i++) {
        if (!zones[i].served)
            continue;
        end_family(plan, ENTANGLED_FAMILY);
        end_family(plan, family_at(plan, zones[i].apex));
        if (!stays)
            end_zones_above(plan, zones[i].apex);
    }
}

void hot_end_all(struct hot_plan *plan)
{
    __atomic_add_fetch(&plan->platform_epoch, 1, __ATOMIC_SEQ_CST);
}
