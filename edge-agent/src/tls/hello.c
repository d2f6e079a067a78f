#include "tls/hello.h"

#include "tls/suites.h"

enum {
    HOST_NAME = 0,
    TLS_1_3 = 0x0304,
    GROUP_P256 = 23,
    GROUP_P384 = 24,
};

/* In TLS 1.2 a scheme names only the hash, where in TLS 1.3 it names the curve too. */
static const struct scheme {
    uint16_t number;
    unsigned in_tls_1_2;
    unsigned in_tls_1_3;
} schemes[] = {
    {0x0403, KEY_TYPES_ECDSA, KEY_TYPE_P256},
    {0x0503, KEY_TYPES_ECDSA, KEY_TYPE_P384},
    {0x0603, KEY_TYPES_ECDSA, 0},
    {0x0804, KEY_TYPE_RSA, KEY_TYPE_RSA},
    {0x0805, KEY_TYPE_RSA, KEY_TYPE_RSA},
    {0x0806, KEY_TYPE_RSA, KEY_TYPE_RSA},
    {0x0401, KEY_TYPE_RSA, 0},
    {0x0501, KEY_TYPE_RSA, 0},
    {0x0601, KEY_TYPE_RSA, 0},
};

/* What follows a length of one or two bytes, which must account for all of it. */
static struct bytes unwrap(struct bytes vector, size_t length_size)
{
    struct reader reader = reader_on(vector);
    struct bytes content = read_bytes(&reader, length_size == 1 ? read_u8(&reader) : read_u16(&reader));
    return reader_finished(&reader) ? content : BYTES("");
}

static bool lists(struct bytes numbers, uint16_t wanted)
{
    for (size_t i = 0; i + 1 < numbers.length; i += 2)
        if (load_u16(numbers.data + i) == wanted)
            return true;
    return false;
}

static bool is_host_byte(uint8_t byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') || byte == '-' || byte == '_' || byte == '.';
}

struct bytes hello_host(const struct hello *hello, uint8_t room[static DOMAIN_TEXT_SIZE])
{
    struct bytes names = unwrap(hello->server_name, 2);
    if (!names.length || names.data[0] != HOST_NAME)
        return BYTES("");
    struct bytes host = unwrap(bytes_after(names, 1), 2);
    uint8_t name[DOMAIN_MAX_NAME];
    if (!host.length || host.length >= DOMAIN_TEXT_SIZE || !domain_from_text(host, name).length)
        return BYTES("");
    for (size_t i = 0; i < host.length; i++)
        if (!is_host_byte(room[i] = ascii_lower(host.data[i])))
            return BYTES("");
    return bytes_of(room, host.length - (host.data[host.length - 1] == '.'));
}

bool hello_offers_tls_1_3(const struct hello *hello)
{
    return lists(unwrap(hello->versions, 1), TLS_1_3);
}

static unsigned key_types_by_scheme(const struct hello *hello, bool is_tls_1_3)
{
    struct bytes offered = unwrap(hello->signature_schemes, 2);
    unsigned types = 0;
    for (const struct scheme *scheme = schemes; scheme < schemes + COUNT_OF(schemes); scheme++)
        if (lists(offered, scheme->number))
            types |= is_tls_1_3 ? scheme->in_tls_1_3 : scheme->in_tls_1_2;
    return types;
}

unsigned hello_key_types_in_tls_1_3(const struct hello *hello)
{
    return key_types_by_scheme(hello, true);
}

unsigned hello_key_types_in_tls_1_2(const struct hello *hello, unsigned allowed_suites)
{
    unsigned types = 0;
    for (size_t i = 0; i < SUITE_COUNT; i++)
        if (allowed_suites & 1U << i && lists(hello->suites, suites[i].number))
            types |= suites[i].key_types;
    /* A client that names no curve takes any (RFC 8422, 4). */
    struct bytes groups = unwrap(hello->groups, 2);
    if (hello->groups.data)
        types &= KEY_TYPE_RSA | (lists(groups, GROUP_P256) ? KEY_TYPE_P256 : 0) |
                 (lists(groups, GROUP_P384) ? KEY_TYPE_P384 : 0);
    return types & key_types_by_scheme(hello, false);
}
