#include "asking.h"

#include "base/record_types.h"
#include "sample.h"

#include <stdlib.h>

struct bytes make_query(struct bytes name, uint16_t type, bool with_edns, uint8_t buffer[static DNS_PLAIN_UDP_SIZE])
{
    struct writer writer = writer_on(buffer, DNS_PLAIN_UDP_SIZE);
    write_bytes(&writer, BYTES("id\0\0\0\1\0\0\0\0"));
    write_u16(&writer, with_edns);
    write_bytes(&writer, name);
    write_u16(&writer, type);
    write_u16(&writer, DNS_CLASS_IN);
    if (with_edns)
        write_bytes(&writer, BYTES("\0\0\x29\x10\0\0\0\0\0\0\6\0\x0c\0\2\0\0"));
    return writer_bytes(&writer);
}

/* Pointers must lead backwards, and to the rest of a name that is not too long. */
static void check_name(struct bytes message, struct reader *reader)
{
    struct reader followed;
    size_t size = 1;
    size_t start = (size_t)(reader->rest.data - message.data);
    for (uint8_t length; (length = read_u8(reader));) {
        if (length <= DOMAIN_MAX_LABEL) {
            size += 1 + read_bytes(reader, length).length;
            continue;
        }
        size_t target = (size_t)(length & 0x3f) << 8 | read_u8(reader);
        REQUIRE(length >= 0xc0 && !reader->failed && target >= DNS_HEADER_SIZE && target < start);
        start = target;
        followed = reader_on(bytes_after(message, target));
        reader = &followed;
    }
    REQUIRE(!reader->failed && size <= DOMAIN_MAX_NAME);
}

/* Returns the upper bits of the rcode, which an OPT record holds. */
static int check_record(struct bytes message, struct reader *reader)
{
    check_name(message, reader);
    uint16_t type = read_u16(reader);
    read_u16(reader);
    uint32_t ttl = read_u32(reader);
    struct reader rdata = reader_on(read_bytes(reader, read_u16(reader)));
    struct rdata_shape shape = rdata_shape_of(type);
    read_bytes(&rdata, shape.before);
    for (size_t i = 0; i < shape.names; i++)
        check_name(message, &rdata);
    REQUIRE(!shape.names || rdata.rest.length == shape.after);
    return type == TYPE_OPT ? (int)(ttl >> 24 << 4) : 0;
}

static struct verdict check_reply(struct bytes packet, struct bytes message)
{
    struct reader reader = reader_on(message);
    struct verdict verdict;
    REQUIRE(read_u16(&reader) == load_u16(packet.data));
    verdict.flags = read_u16(&reader);
    verdict.rcode = verdict.flags & 15;
    uint16_t questions = read_u16(&reader);
    REQUIRE(verdict.flags & DNS_RESPONSE && questions <= 1);
    size_t records = 0;
    for (size_t section = 0; section < DNS_SECTION_COUNT; section++)
        records += verdict.counts[section] = read_u16(&reader);

    if (questions) {
        struct bytes name = read_domain(&reader);
        read_u32(&reader);
        REQUIRE(bytes_start_with(bytes_after(packet, DNS_HEADER_SIZE), bytes_of(name.data, name.length + 4)));
    }
    while (records--)
        verdict.rcode |= check_record(message, &reader);
    REQUIRE(reader_finished(&reader));
    return verdict;
}

struct verdict ask(const struct store_view *view, struct bytes packet, enum dns_transport transport)
{
    /* Both on the heap and no larger than promised, so that the sanitizer sees any step outside. */
    uint8_t *copy = malloc(packet.length ? packet.length : 1);
    uint8_t *buffer = malloc(transport == DNS_OVER_UDP ? DNS_EDNS_UDP_SIZE : DNS_TCP_SIZE);
    REQUIRE(copy && buffer);
    memcpy(copy, packet.data, packet.length);
    size_t length = dns_answer(view, bytes_of(copy, packet.length), transport, buffer);
    struct verdict verdict =
        length ? check_reply(packet, bytes_of(buffer, length)) : (struct verdict){.rcode = NO_REPLY};
    free(copy);
    free(buffer);
    return verdict;
}
