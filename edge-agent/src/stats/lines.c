#include "stats/lines.h"

#include "base/clock.h"
#include "rules/masking.h"
#include "stats/journal.h"
#include "stats/owner.h"

/* The fields' numbers in events.proto and analytics.proto. */
enum {
    RECORDS_LINE = 7
};
enum {
    LINE_WATCH = 3,
    LINE_SKIPPED,
    LINE_TIME,
    LINE_RAY,
    LINE_CLIENT,
    LINE_COUNTRY,
    LINE_METHOD,
    LINE_IS_SECURE,
    LINE_HOST,
    LINE_PATH,
    LINE_QUERY,
    LINE_USER_AGENT,
    LINE_REFERER,
    LINE_VERSION,
    LINE_STATUS,
    LINE_BYTES,
    LINE_CACHE_STATUS,
    LINE_IS_THREAT,
    LINE_DURATION,
    LINE_ORIGIN_TIME
};

enum {
    MAX_LINE_SIZE = 6 * 1024,
    MAX_WORD = 32,
    MAX_HOST = 256,
};

void line_describe(struct line *line, const struct request_outcome *outcome, struct geo *geo,
                   enum address_privacy privacy)
{
    privacy = privacy > outcome->privacy ? privacy : outcome->privacy;
    line->outcome = outcome;
    line->client = privacy_conceal(privacy, *outcome->client);
    line->client_address = bytes_of(line->client.bytes, privacy == ADDRESSES_OMITTED ? 0 : line->client.length);
    line->place = geo_find(geo, outcome->client);
    line->country = bytes_of(line->place.country, line->place.country[0] ? sizeof line->place.country : 0);
    line->path = mask_start(outcome_path(outcome), line->path_buffer, sizeof line->path_buffer);
    line->cache_status =
        outcome->response ? http_fields_value_named(&outcome->response->fields, BYTES("CF-Cache-Status")) : BYTES("");
}

static void write_masked(struct writer *out, unsigned field, struct bytes text)
{
    uint8_t buffer[MAX_LINE_TEXT];
    wire_bytes(out, field, mask_start(text, buffer, sizeof buffer));
}

static void write_request(struct writer *out, const struct line *line)
{
    const struct http_request *request = line->outcome->request;
    struct bytes query = *line->outcome->target;
    bytes_take_until(&query, '?');
    wire_bytes(out, LINE_RAY, request->ray);
    wire_bytes(out, LINE_CLIENT, line->client_address);
    wire_bytes(out, LINE_COUNTRY, line->country);
    wire_bytes(out, LINE_METHOD, bytes_up_to(request->method, MAX_WORD));
    wire_number(out, LINE_IS_SECURE, bytes_equal(request->scheme, BYTES("https")));
    wire_bytes(out, LINE_HOST, bytes_up_to(request->host, MAX_HOST));
    wire_bytes(out, LINE_PATH, line->path);
    write_masked(out, LINE_QUERY, query);
    write_masked(out, LINE_USER_AGENT, http_fields_value_named(&request->fields, BYTES("User-Agent")));
    write_masked(out, LINE_REFERER, http_fields_value_named(&request->fields, BYTES("Referer")));
    wire_bytes(out, LINE_VERSION, request->version);
}

static bool append(const struct line *line, struct journal *journal, enum record_kind kind, uint64_t watch_id,
                   uint64_t skipped)
{
    if (journal_state(journal, kind).room < MAX_LINE_SIZE)
        return false;
    const struct request_outcome *outcome = line->outcome;
    uint8_t buffer[MAX_LINE_SIZE];
    struct writer out = writer_on(buffer, sizeof buffer);
    size_t record = wire_open(&out, RECORDS_LINE);
    if (outcome->zone_id)
        write_owner(&out, outcome->zone_id, outcome->organization_id);
    wire_number(&out, LINE_WATCH, watch_id);
    wire_number(&out, LINE_SKIPPED, skipped);
    wire_number(&out, LINE_TIME, clock_microseconds());
    write_request(&out, line);
    wire_number(&out, LINE_STATUS, outcome->status);
    wire_number(&out, LINE_BYTES, outcome->bytes);
    wire_bytes(&out, LINE_CACHE_STATUS, bytes_up_to(line->cache_status, MAX_WORD));
    wire_number(&out, LINE_IS_THREAT, outcome->is_threat);
    wire_number(&out, LINE_DURATION, clock_monotonic_microseconds() - outcome->began_at);
    wire_number(&out, LINE_ORIGIN_TIME, outcome->origin_microseconds);
    wire_close(&out, record);
    return !out.overflowed && journal_append(journal, kind, writer_bytes(&out));
}

bool line_append_to_tail(const struct line *line, struct journal *journal, uint64_t watch_id, uint64_t skipped)
{
    return append(line, journal, RECORD_TAIL, watch_id, skipped);
}

bool line_append_to_log(const struct line *line, struct journal *journal)
{
    return append(line, journal, RECORD_LOG, 0, 0);
}
