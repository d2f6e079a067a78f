#include "dns/answer.h"

#include "base/record_types.h"
#include "dns/resolve.h"

static size_t size_limit(const struct dns_query *query, enum dns_transport transport)
{
    if (transport == DNS_OVER_TCP)
        return DNS_TCP_SIZE;
    if (query->edns_udp_size < DNS_PLAIN_UDP_SIZE)
        return DNS_PLAIN_UDP_SIZE;
    return query->edns_udp_size < DNS_EDNS_UDP_SIZE ? query->edns_udp_size : DNS_EDNS_UDP_SIZE;
}

/* What is wrong with a query whatever the store holds, or DNS_NOERROR. */
static enum dns_rcode objection_to(const struct dns_query *query)
{
    if (query->fault)
        return query->fault;
    if ((query->class != DNS_CLASS_IN && query->class != DNS_CLASS_ANY) || query->type == TYPE_AXFR ||
        query->type == TYPE_IXFR)
        return DNS_REFUSED;
    return record_type_is_meta(query->type) && query->type != TYPE_ANY ? DNS_NOTIMP : DNS_NOERROR;
}

size_t dns_answer(const struct store_view *view, struct bytes packet, enum dns_transport transport, uint8_t *buffer)
{
    struct dns_query query;
    if (!dns_parse_query(packet, &query))
        return 0;

    uint8_t lowered[DOMAIN_MAX_NAME];
    for (size_t i = 0; i < query.name.length; i++)
        lowered[i] = ascii_lower(query.name.data[i]);
    struct bytes name = bytes_of(lowered, query.name.length);

    struct dns_reply reply;
    dns_reply_begin(&reply, &query, name, buffer, size_limit(&query, transport));
    enum dns_rcode rcode = objection_to(&query);
    if (rcode == DNS_NOERROR)
        rcode = view ? dns_resolve(view, name, query.type, &reply) : DNS_SERVFAIL;
    return dns_reply_finish(&reply, rcode);
}
