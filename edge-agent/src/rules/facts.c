#include "rules/facts.h"

struct geo_place rule_facts_place(struct rule_facts *facts)
{
    if (!facts->has_place)
        facts->place = geo_find(facts->geo, &facts->client);
    facts->has_place = true;
    return facts->place;
}

void *rule_facts_allocate(struct rule_facts *facts, size_t size)
{
    void *room = budget_spend(&facts->budget, size) ? arena_allocate(facts->arena, size) : NULL;
    if (!room)
        budget_exhaust(&facts->budget);
    return room;
}
