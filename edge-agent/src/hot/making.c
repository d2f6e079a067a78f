#include "hot/making.h"

#include "base/record_types.h"
#include "bpf/checksum.h"
#include "dns/answer.h"
#include "hot/epochs.h"
#include "store/switches.h"

enum {
    RCODE_BITS = 0xf,
    ADDITIONAL_COUNT_OFFSET = 10,
    BARE_OPT_SIZE = 11,
};

/* Even a name that exists has 65,536 types to ask for, so only those that resolvers really ask for are firm. */
enum hot_rank hot_rank_of(uint16_t type, const struct dns_subject *subject)
{
    switch (type) {
    case TYPE_A:
    case TYPE_AAAA:
    case TYPE_CAA:
    case TYPE_CNAME:
    case TYPE_DNSKEY:
    case TYPE_DS:
    case TYPE_HTTPS:
    case TYPE_MX:
    case TYPE_NAPTR:
    case TYPE_NS:
    case TYPE_PTR:
    case TYPE_SOA:
    case TYPE_SRV:
    case TYPE_SVCB:
    case TYPE_TLSA:
    case TYPE_TXT:
        return subject->is_invented ? HOT_LOOSE : HOT_FIRM;
    default:
        return HOT_LOOSE;
    }
}

/* As a client with the largest buffer would. */
static struct bytes ask(const struct store_view *view, const struct hot_question *question,
                        uint8_t reply[static DNS_EDNS_UDP_SIZE], struct dns_subject *subject)
{
    uint8_t bytes[DOMAIN_MAX_NAME + 4];
    struct writer writer = writer_on(bytes, sizeof bytes);
    write_bytes(&writer, question->name);
    write_u16(&writer, question->type);
    write_u16(&writer, DNS_CLASS_IN);
    struct dns_query query = {
        .question = writer_bytes(&writer),
        .name = bytes_of(bytes, question->name.length),
        .type = question->type,
        .class = DNS_CLASS_IN,
        .has_edns = true,
        .edns_flags = question->wants_dnssec ? EDNS_DNSSEC_OK : 0,
        .edns_udp_size = DNS_EDNS_UDP_SIZE,
    };
    return bytes_of(reply, dns_answer_query(view, &query, DNS_OVER_UDP, reply, subject));
}

/* Less the OPT record, which XDP writes for each query. */
static void take_reply(struct hot_answer *answer, struct bytes reply, size_t question_end)
{
    memcpy(answer->header, reply.data + 2, sizeof answer->header);
    put_u16((uint8_t *)answer->header + ADDITIONAL_COUNT_OFFSET - 2,
            load_u16(reply.data + ADDITIONAL_COUNT_OFFSET) - 1);

    uint64_t *records = &answer->words[hot_name_words(answer->terms)];
    answer->records_length = (uint16_t)(reply.length - question_end - BARE_OPT_SIZE);
    records[answer->records_length / 8] = 0;
    memcpy(records, reply.data + question_end, answer->records_length);
    uint64_t sum = checksum_of(records, answer->records_length, DNS_EDNS_UDP_SIZE);
    answer->records_sum = checksum_fold(checksum_at(sum, question_end));
}

/* The present second may be nearly over, so it does not count. */
static uint64_t lease_in_seconds(const struct dns_subject *subject, struct hot_moment now)
{
    if (!subject->valid_until || subject->valid_until > now.seconds + HOT_LEASE_SECONDS)
        return HOT_LEASE_SECONDS;
    return subject->valid_until > now.seconds ? subject->valid_until - now.seconds - 1 : 0;
}

bool hot_make(const struct store_view *view, const struct hot_plan *plan, const struct floods *floods,
              const struct hot_question *question, struct hot_moment now, struct hot_draft *draft)
{
    if (switched_off(view) & MODULE(HOT_ANSWERS))
        return false;
    uint8_t buffer[DNS_EDNS_UDP_SIZE];
    struct dns_subject subject;
    struct bytes reply = ask(view, question, buffer, &subject);
    uint16_t flags = load_u16(reply.data + 2);
    enum dns_rcode rcode = flags & RCODE_BITS;
    if (!subject.zone_id || subject.is_balanced || flags & DNS_TRUNCATED ||
        (rcode != DNS_NOERROR && rcode != DNS_NXDOMAIN))
        return false;

    struct hot_answer *answer = &draft->answer;
    hot_answer_begin(answer, question);
    take_reply(answer, reply, DNS_HEADER_SIZE + question->name.length + 4);
    answer->family = hot_family_of(plan, question, &subject);
    answer->epoch = hot_epoch(plan, answer->family);
    answer->expires_at = now.nanoseconds + lease_in_seconds(&subject, now) * NANOSECONDS_PER_SECOND;
    answer->subject = floods_subject(floods, question->name, &subject);
    draft->rank = hot_rank_of(question->type, &subject);
    memcpy(draft->zone_id, subject.zone_id, STORE_ID_SIZE);
    return true;
}
