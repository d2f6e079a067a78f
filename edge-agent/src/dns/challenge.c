#include "dns/challenge.h"

#include "base/record_types.h"
#include "store/lookup.h"
#include "store/tls.h"

bool dns_find_challenge(const struct store_view *view, const struct store_zone *zone, struct bytes path,
                        struct record_set *values)
{
    return path.length >= CHALLENGE_LABEL.length &&
           bytes_equal(bytes_after(path, path.length - CHALLENGE_LABEL.length), CHALLENGE_LABEL) &&
           store_find_dns_challenge(view, zone->id, path, values);
}

static bool contains(const struct record_set *set, struct bytes rdata)
{
    for (struct reader records = reader_on(set->rdata); records.rest.length;)
        if (bytes_equal(read_rdata(&records), rdata))
            return true;
    return false;
}

bool dns_add_challenge(struct dns_reply *reply, struct bytes name, const struct record_set *values,
                       const struct store_node *node)
{
    dns_reply_add(reply, DNS_ANSWER, name, values);
    struct record_set own;
    if (!node_find_set(node, TYPE_TXT, &own))
        return values->count > 0;
    /* A set has one TTL, and no record twice (RFC 2181, section 5). */
    for (struct reader records = reader_on(own.rdata); records.rest.length && !reply->is_truncated;) {
        const uint8_t *start = records.rest.data;
        struct bytes rdata = read_rdata(&records);
        struct record_set record = {TYPE_TXT, 1, values->ttl, bytes_of(start, (size_t)(records.rest.data - start))};
        if (!contains(values, rdata))
            dns_reply_add(reply, DNS_ANSWER, name, &record);
    }
    return true;
}
