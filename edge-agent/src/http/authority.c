#include "http/authority.h"

enum {
    LONGEST_HOST = 253
};

static bool is_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

static bool is_letter_up_to(uint8_t byte, uint8_t last)
{
    return ascii_lower(byte) >= 'a' && ascii_lower(byte) <= last;
}

/* These two give the length of what `text` starts with, or 0. */
static size_t measure_name(struct bytes text)
{
    size_t length = 0;
    for (; length < text.length; length++) {
        uint8_t byte = text.data[length];
        bool ends_label = byte == '.' && length && text.data[length - 1] != '.';
        if (!is_letter_up_to(byte, 'z') && !is_digit(byte) && byte != '-' && byte != '_' && !ends_label)
            break;
    }
    return length;
}

static size_t measure_ipv6_literal(struct bytes text)
{
    for (size_t length = 1; length < text.length; length++) {
        uint8_t byte = text.data[length];
        if (!is_letter_up_to(byte, 'f') && !is_digit(byte) && byte != ':' && byte != '.')
            return byte == ']' ? length + 1 : 0;
    }
    return 0;
}

static bool is_port(struct bytes text)
{
    uint64_t number;
    return !text.length || (text.length <= 5 && bytes_to_number(text, UINT16_MAX, &number));
}

enum http_failure http_read_authority(struct bytes authority, struct arena *arena, struct http_request *request)
{
    size_t length = bytes_start_with(authority, BYTES("[")) ? measure_ipv6_literal(authority) : measure_name(authority);
    struct bytes port = bytes_after(authority, length);
    if (!length || (port.length && port.data[0] != ':'))
        return FAILURE_BAD_HOST;
    port = bytes_after(port, port.length > 0);
    length -= authority.data[length - 1] == '.';
    if (length > LONGEST_HOST || !is_port(port))
        return FAILURE_BAD_HOST;

    uint8_t *host = arena_allocate(arena, length);
    if (!host)
        return FAILURE_EDGE_BUSY;
    for (size_t i = 0; i < length; i++)
        host[i] = ascii_lower(authority.data[i]);
    request->host = bytes_of(host, length);
    request->port = port;
    return FAILURE_NONE;
}
