#include "spectrum/preface.h"

#define V2_SIGNATURE BYTES("\r\n\r\n\0\r\nQUIT\n")
#define IPV4_MAPPED BYTES("\0\0\0\0\0\0\0\0\0\0\xff\xff")

enum {
    V2_PROXY_COMMAND = 0x21,
    V2_IPV4 = 0x10,
    V2_IPV6 = 0x20,
    V2_STREAM = 1,
    V2_DATAGRAM = 2,
    SIMPLE_MAGIC = 0x56ec,
};

static bool is_ipv4(const struct passage *passage)
{
    return passage->client.any.sa_family == AF_INET;
}

static void write_v1(struct writer *writer, const struct passage *passage)
{
    const union endpoint *ends[] = {&passage->client, &passage->edge};
    write_text(writer, is_ipv4(passage) ? "PROXY TCP4" : "PROXY TCP6");
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        char text[INET6_ADDRSTRLEN];
        struct ip_address address = endpoint_address(ends[i]);
        write_u8(writer, ' ');
        write_text(writer, ip_address_format(&address, text));
    }
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        write_u8(writer, ' ');
        write_decimal(writer, endpoint_port(ends[i]));
    }
    write_text(writer, "\r\n");
}

/* Both addresses, each after `padding`, and then both ports. */
static void write_ends(struct writer *writer, const struct passage *passage, struct bytes padding)
{
    const union endpoint *ends[] = {&passage->client, &passage->edge};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        struct ip_address address = endpoint_address(ends[i]);
        write_bytes(writer, padding);
        write_bytes(writer, bytes_of(address.bytes, address.length));
    }
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        write_u16(writer, endpoint_port(ends[i]));
}

void passage_write(struct writer *writer, const struct passage *passage)
{
    write_ends(writer, passage, BYTES(""));
}

static void write_v2(struct writer *writer, const struct passage *passage)
{
    write_bytes(writer, V2_SIGNATURE);
    write_u8(writer, V2_PROXY_COMMAND);
    write_u8(writer,
             (is_ipv4(passage) ? V2_IPV4 : V2_IPV6) | (passage->transport == IPPROTO_TCP ? V2_STREAM : V2_DATAGRAM));
    write_u16(writer, is_ipv4(passage) ? 2 * (4 + 2) : 2 * (16 + 2));
    passage_write(writer, passage);
}

void preface_write(struct writer *writer, Selvedge__SpectrumPort__Preface preface, const struct passage *passage)
{
    if (preface == SELVEDGE__SPECTRUM_PORT__PREFACE__PROXY_V1) {
        write_v1(writer, passage);
    } else if (preface == SELVEDGE__SPECTRUM_PORT__PREFACE__PROXY_V2) {
        write_v2(writer, passage);
    } else if (preface == SELVEDGE__SPECTRUM_PORT__PREFACE__SIMPLE) {
        write_u16(writer, SIMPLE_MAGIC);
        write_ends(writer, passage, is_ipv4(passage) ? IPV4_MAPPED : BYTES(""));
    }
}

bool preface_take_from_reply(struct bytes *reply, Selvedge__SpectrumPort__Preface preface,
                             const struct passage *passage)
{
    if (preface != SELVEDGE__SPECTRUM_PORT__PREFACE__SIMPLE)
        return true;
    uint8_t room[PREFACE_MAX_SIZE];
    struct writer expected = writer_on(room, sizeof room);
    preface_write(&expected, preface, passage);
    if (!bytes_start_with(*reply, writer_bytes(&expected)))
        return false;
    *reply = bytes_after(*reply, expected.length);
    return true;
}
