#include "access_log/json.h"

#include "base/address.h"

#include <time.h>

enum {
    MICROSECONDS_PER_SECOND = 1000 * 1000
};

static bool is_plain(uint8_t byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/* Any other byte becomes the character with its number, so nothing is lost and no text can drive a terminal. */
static void write_string(struct writer *out, struct bytes text)
{
    write_u8(out, '"');
    while (text.length) {
        size_t plain = 0;
        while (plain < text.length && is_plain(text.data[plain]))
            plain++;
        write_bytes(out, bytes_of(text.data, plain));
        if (plain == text.length)
            break;
        struct bytes odd = bytes_of(text.data + plain, 1);
        if (*odd.data == '"' || *odd.data == '\\') {
            write_u8(out, '\\');
            write_bytes(out, odd);
        } else {
            write_bytes(out, BYTES("\\u00"));
            write_hex(out, odd);
        }
        text = bytes_after(text, plain + 1);
    }
    write_u8(out, '"');
}

static void write_name(struct writer *out, const char *name)
{
    write_bytes(out, BYTES(",\""));
    write_text(out, name);
    write_bytes(out, BYTES("\":"));
}

static void write_padded(struct writer *out, uint64_t number, size_t width)
{
    for (uint8_t *digits = writer_reserve(out, width); digits && width; number /= 10)
        digits[--width] = (uint8_t)('0' + number % 10);
}

static void open_line(struct writer *out, uint64_t microseconds)
{
    static time_t second = -1;
    static char date[32];
    time_t wanted = (time_t)(microseconds / MICROSECONDS_PER_SECOND);
    struct tm parts;
    if (wanted != second && gmtime_r(&wanted, &parts) && strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S.", &parts))
        second = wanted;
    write_bytes(out, BYTES("{\"time\":\""));
    write_text(out, date);
    write_padded(out, microseconds % MICROSECONDS_PER_SECOND, 6);
    write_bytes(out, BYTES("Z\""));
}

static void add_literal(struct writer *out, const char *name, const char *literal)
{
    write_name(out, name);
    write_text(out, literal);
}

static void add_text(struct writer *out, const char *name, ProtobufCBinaryData text)
{
    write_name(out, name);
    if (text.len)
        write_string(out, bytes_of(text.data, text.len));
    else
        write_bytes(out, BYTES("null"));
}

static void add_id(struct writer *out, const char *name, ProtobufCBinaryData id)
{
    uint8_t digits[32];
    struct writer text = writer_on(digits, sizeof digits);
    write_hex(&text, bytes_of(id.data, id.len));
    add_text(out, name, (ProtobufCBinaryData){text.length, digits});
}

static void add_address(struct writer *out, const char *name, ProtobufCBinaryData bytes)
{
    char text[INET6_ADDRSTRLEN] = "";
    struct ip_address address;
    if (ip_address_from_bytes(bytes_of(bytes.data, bytes.len), &address))
        ip_address_format(&address, text);
    add_text(out, name, (ProtobufCBinaryData){strlen(text), (uint8_t *)text});
}

static void add_number(struct writer *out, const char *name, uint64_t number)
{
    write_name(out, name);
    write_decimal(out, number);
}

static void add_milliseconds(struct writer *out, const char *name, uint64_t microseconds)
{
    add_number(out, name, microseconds / 1000);
    write_u8(out, '.');
    write_padded(out, microseconds % 1000, 3);
}

void json_write_request(struct writer *out, const Selvedge__RequestLine *line)
{
    open_line(out, line->microseconds);
    add_text(out, "ray_id", line->ray);
    add_id(out, "zone_id", line->zone_id);
    add_id(out, "account_id", line->organization_id);
    add_address(out, "client_ip", line->client_address);
    add_text(out, "country", line->country);
    add_text(out, "method", line->method);
    add_literal(out, "scheme", line->is_secure ? "\"https\"" : "\"http\"");
    add_text(out, "host", line->host);
    add_text(out, "path", line->path);
    add_text(out, "query", line->query);
    add_text(out, "protocol", line->version);
    add_number(out, "status", line->status);
    add_number(out, "bytes", line->bytes);
    add_text(out, "cache_status", line->cache_status);
    add_literal(out, "is_threat", line->is_threat ? "true" : "false");
    add_milliseconds(out, "duration_ms", line->duration_microseconds);
    if (line->origin_microseconds)
        add_milliseconds(out, "origin_ms", line->origin_microseconds);
    else
        add_literal(out, "origin_ms", "null");
    add_text(out, "user_agent", line->user_agent);
    add_text(out, "referer", line->referer);
    write_bytes(out, BYTES("}\n"));
}

void json_write_gap(struct writer *out, uint64_t microseconds, uint64_t count)
{
    open_line(out, microseconds);
    add_number(out, "dropped", count);
    write_bytes(out, BYTES("}\n"));
}
