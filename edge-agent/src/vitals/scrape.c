#include "vitals/scrape.h"

#include "vitals/metrics.h"

enum {
    ROOM_FOR_HEAD = 256
};

static void write_head(struct writer *response, const char *status, size_t length)
{
    write_text(response, "HTTP/1.1 ");
    write_text(response, status);
    write_text(response, "\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\nAllow: GET, HEAD\r\n"
                         "Connection: close\r\nContent-Length: ");
    write_decimal(response, length);
    write_text(response, "\r\n\r\n");
}

static bool has_whole_head(struct bytes input)
{
    return memmem(input.data, input.length, "\n\r\n", 3) || memmem(input.data, input.length, "\n\n", 2);
}

static const char *objection_to(struct bytes method, struct bytes target, struct bytes version)
{
    if (!bytes_start_with(version, BYTES("HTTP/1.")))
        return "400 Bad Request";
    if (!bytes_equal(method, BYTES("GET")) && !bytes_equal(method, BYTES("HEAD")))
        return "405 Method Not Allowed";
    return bytes_equal(bytes_take_until(&target, '?'), BYTES("/metrics")) ? NULL : "404 Not Found";
}

bool scrape_respond(struct bytes input, const char *edge_name, struct writer *response)
{
    bool is_whole = input.length && has_whole_head(bytes_up_to(input, SCRAPE_MAX_HEAD));
    if (!is_whole && input.length < SCRAPE_MAX_HEAD)
        return false;
    struct bytes line = bytes_take_until(&input, '\n');
    struct bytes method = bytes_take_until(&line, ' ');
    struct bytes target = bytes_take_until(&line, ' ');
    const char *objection = is_whole ? objection_to(method, target, line) : "431 Request Header Fields Too Large";

    uint8_t text[SCRAPE_MAX_RESPONSE - ROOM_FOR_HEAD];
    struct writer body = writer_on(text, sizeof text);
    if (objection)
        write_text(&body, "This address answers only GET /metrics.\n");
    else
        write_metrics(&body, edge_name);
    write_head(response, objection ? objection : "200 OK", body.length);
    if (!bytes_equal(method, BYTES("HEAD")))
        write_bytes(response, writer_bytes(&body));
    return true;
}
