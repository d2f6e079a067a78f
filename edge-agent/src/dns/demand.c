#include "dns/demand.h"

#include "hot/making.h"

static struct {
    struct query_counts *counts;
    struct nominations *nominations;
    /* Queries in a row for one zone are added together, or its flood would have all cores fight over one count. */
    const uint8_t *zone_id;
    uint64_t queries;
} demand;

void dns_demand_start(struct query_counts *counts, struct nominations *nominations)
{
    demand.counts = counts;
    demand.nominations = nominations;
}

void dns_demand_flush(void)
{
    if (demand.queries)
        query_counts_add(demand.counts, demand.zone_id, QUERY_BY_SOCKET, demand.queries);
    demand.zone_id = NULL;
    demand.queries = 0;
}

static void nominate_query(const struct dns_query *query, const struct dns_subject *subject)
{
    uint8_t lowered[DOMAIN_MAX_NAME];
    for (size_t i = 0; i < query->name.length; i++)
        lowered[i] = ascii_lower(query->name.data[i]);
    struct hot_question question = {
        .name = bytes_of(lowered, query->name.length),
        .type = query->type,
        .wants_dnssec = query->edns_flags & EDNS_DNSSEC_OK,
    };
    nominate(demand.nominations, &question, hot_rank_of(query->type, subject));
}

void dns_demand_note(const struct dns_outcome *outcome, enum dns_transport transport)
{
    const struct dns_subject *subject = &outcome->subject;
    if (!outcome->query.name.length)
        return;
    if (subject->zone_id != demand.zone_id)
        dns_demand_flush();
    demand.zone_id = subject->zone_id;
    demand.queries++;
    if (demand.nominations && subject->zone_id && !subject->is_balanced && transport == DNS_OVER_UDP)
        nominate_query(&outcome->query, subject);
}
