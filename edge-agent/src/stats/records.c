#include "stats/records.h"

/* The fields' numbers in events.proto. */
enum {
    RECORDS_TALLY = 1,
    RECORDS_EVENT,
    RECORDS_SAMPLE,
    RECORDS_LOST_HITS
};
enum {
    OWNER_VISIT = 3,
    EVENT_VERDICT
};
enum {
    TALLY_MINUTE = 3,
    TALLY_SOURCE,
    TALLY_ACTION,
    TALLY_RULE,
    TALLY_HITS,
    TALLY_VERDICTS,
    TALLY_DROPPED
};
enum {
    VERDICT_SOURCE = 1,
    VERDICT_ACTION,
    VERDICT_RULESET,
    VERDICT_RULE,
    VERDICT_MATCH,
    VERDICT_SCORE,
    VERDICT_THRESHOLD,
    VERDICT_PASSAGE,
    VERDICT_EXECUTOR
};
enum {
    MATCH_RULE = 1,
    MATCH_FIELD,
    MATCH_TEXT,
    MATCH_SCORE
};
enum {
    HEADER_NAME = 1,
    HEADER_VALUE
};
enum {
    VISIT_TIME = 1,
    VISIT_RAY,
    VISIT_CLIENT,
    VISIT_COUNTRY,
    VISIT_AS_NUMBER,
    VISIT_METHOD,
    VISIT_IS_SECURE,
    VISIT_HOST,
    VISIT_TARGET,
    VISIT_VERSION,
    VISIT_HEADER,
    VISIT_HAS_CLEARANCE = 13,
    VISIT_MASKED,
    VISIT_LACKS_BODY,
    VISIT_WEIGHT,
    VISIT_CONTINENT = 18
};

enum {
    MAX_EVENT_TEXT = 1024,
    MAX_METHOD = 32,
    ADDED_BY_PROXIES = FIELD_FORWARDING | FIELD_RAY | FIELD_CDN_LOOP,
};

void write_tally(struct writer *out, const struct tally *tally)
{
    const struct tally_key *key = &tally->key;
    size_t record = wire_open(out, RECORDS_TALLY);
    write_owner(out, key->zone_id, key->organization_id);
    wire_number(out, TALLY_MINUTE, key->minute);
    wire_number(out, TALLY_SOURCE, key->source);
    wire_number(out, TALLY_ACTION, key->action);
    wire_bytes(out, TALLY_RULE, bytes_of(key->rule_id, key->rule_id_length));
    wire_number(out, TALLY_HITS, tally->hits);
    wire_number(out, TALLY_VERDICTS, tally->verdicts);
    wire_number(out, TALLY_DROPPED, tally->dropped);
    wire_close(out, record);
}

void write_lost_hits(struct writer *out, uint64_t count)
{
    wire_number(out, RECORDS_LOST_HITS, count);
}

static void write_match(struct writer *out, const struct match *match)
{
    size_t message = wire_open(out, VERDICT_MATCH);
    wire_bytes(out, MATCH_RULE, match->rule_id);
    /* JSON that is sent as a form is all one argument's name. */
    uint8_t buffer[MAX_MATCH_TEXT];
    struct writer field = writer_on(buffer, sizeof buffer);
    mask_text(&field, match->field);
    wire_bytes(out, MATCH_FIELD, writer_bytes(&field));
    wire_bytes(out, MATCH_TEXT, mask_match(match, buffer));
    wire_number(out, MATCH_SCORE, match->score);
    wire_close(out, message);
}

void write_verdict(struct writer *out, const struct verdict *verdict)
{
    wire_number(out, VERDICT_SOURCE, verdict->source);
    wire_number(out, VERDICT_ACTION, verdict->action);
    wire_bytes(out, VERDICT_RULESET, verdict->ruleset_id);
    wire_bytes(out, VERDICT_RULE, verdict->rule_id);
    for (size_t i = 0; i < verdict->match_count && i < MAX_EVENT_MATCHES; i++)
        write_match(out, &verdict->matches[i]);
    wire_number(out, VERDICT_SCORE, verdict->score);
    wire_number(out, VERDICT_THRESHOLD, verdict->threshold);
    wire_number(out, VERDICT_PASSAGE, verdict->passage);
    wire_bytes(out, VERDICT_EXECUTOR, verdict->executor_id);
}

static void write_facts(struct writer *out, uint64_t microseconds, const struct visit *visit)
{
    const struct http_request *request = visit->request;
    size_t method_length = request->method.length < MAX_METHOD ? request->method.length : MAX_METHOD;
    struct ip_address client = privacy_conceal(visit->privacy, visit->client);
    wire_number(out, VISIT_TIME, microseconds);
    wire_bytes(out, VISIT_RAY, request->ray);
    wire_bytes(out, VISIT_CLIENT, bytes_of(client.bytes, client.length));
    wire_bytes(out, VISIT_COUNTRY, visit->country);
    wire_number(out, VISIT_AS_NUMBER, visit->as_number);
    wire_bytes(out, VISIT_METHOD, bytes_of(request->method.data, method_length));
    wire_number(out, VISIT_IS_SECURE, bytes_equal(request->scheme, BYTES("https")));
    wire_bytes(out, VISIT_HOST, request->host);
    wire_bytes(out, VISIT_VERSION, visit->version);
    wire_number(out, VISIT_HAS_CLEARANCE, visit->has_clearance);
}

/* A writer for the next `limit` bytes of `out`, at which a text is cut short. */
static struct writer window_of(const struct writer *out, size_t limit)
{
    size_t room = out->capacity - out->length;
    return writer_on(out->data + out->length, limit < room ? limit : room);
}

/* Tells whether the window holds something other than `original`. */
static bool keep_window(struct writer *out, const struct writer *window, struct bytes original)
{
    out->length += window->length;
    out->overflowed |= window->overflowed && out->length == out->capacity;
    return !bytes_equal(writer_bytes(window), original);
}

/* The path and the query are masked apart, so that a value in the one cannot swallow the other. */
static bool write_target(struct writer *out, struct bytes target, size_t limit)
{
    const uint8_t *mark = memchr(target.data, '?', target.length);
    size_t path_length = mark ? (size_t)(mark - target.data) : target.length;
    struct bytes parts[] = {bytes_of(target.data, path_length), bytes_after(target, path_length + (mark != NULL))};
    bool is_changed = false;
    size_t text = wire_open(out, VISIT_TARGET);
    for (size_t i = 0; i < (mark ? 2U : 1U); i++) {
        write_bytes(out, i ? BYTES("?") : BYTES(""));
        struct writer window = window_of(out, limit);
        mask_text(&window, parts[i]);
        is_changed |= keep_window(out, &window, parts[i]);
    }
    wire_close(out, text);
    return is_changed;
}

static bool write_header(struct writer *out, struct bytes name, struct bytes value, size_t limit)
{
    size_t message = wire_open(out, VISIT_HEADER);
    wire_bytes(out, HEADER_NAME, name);
    size_t text = wire_open(out, HEADER_VALUE);
    struct writer window = window_of(out, limit);
    mask_header(&window, name, value);
    bool is_changed = keep_window(out, &window, value);
    wire_close(out, text);
    wire_close(out, message);
    return is_changed;
}

/* A proxy in front may repeat the address in any header. */
static bool holds_address(struct bytes text, const struct visit *visit)
{
    struct bytes address = visit->request->visitor_address;
    return text.length && address.length && memmem(text.data, text.length, address.data, address.length);
}

static bool may_show_address(const struct match *match, const struct visit *visit)
{
    return bytes_equal(match->field, BYTES("ip.src")) || holds_address(match->whole, visit);
}

static void write_discreet_verdict(struct writer *out, const struct visit *visit, const struct verdict *verdict)
{
    struct match matches[MAX_EVENT_MATCHES] = {0};
    struct verdict discreet = *verdict;
    discreet.matches = matches;
    for (size_t i = 0; i < verdict->match_count && i < MAX_EVENT_MATCHES; i++) {
        matches[i] = verdict->matches[i];
        if (visit->privacy != ADDRESSES_FULL && may_show_address(&matches[i], visit))
            matches[i].text = matches[i].whole = MASK;
    }
    write_verdict(out, &discreet);
}

void write_event(struct writer *out, uint64_t microseconds, const struct visit *visit, const struct verdict *verdict)
{
    size_t record = wire_open(out, RECORDS_EVENT);
    write_owner(out, visit->zone_id, visit->organization_id);
    size_t message = wire_open(out, OWNER_VISIT);
    write_facts(out, microseconds, visit);
    write_target(out, visit->request->target, MAX_EVENT_TEXT);
    const struct bytes names[] = {BYTES("user-agent"), BYTES("referer")};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct http_field *field = http_fields_named(&visit->request->fields, names[i]);
        if (field)
            write_header(out, names[i], field->value, MAX_EVENT_TEXT);
    }
    wire_close(out, message);
    message = wire_open(out, EVENT_VERDICT);
    write_discreet_verdict(out, visit, verdict);
    wire_close(out, message);
    wire_close(out, record);
}

static void note_masked(struct writer *out, struct bytes name)
{
    size_t text = wire_open(out, VISIT_MASKED);
    for (size_t i = 0; i < name.length; i++)
        write_u8(out, ascii_lower(name.data[i]));
    wire_close(out, text);
}

/* The request holds its framing apart from its fields, and managed rules object to a POST that has none. */
static void write_framing(struct writer *out, struct http_body body)
{
    uint8_t buffer[sizeof "18446744073709551615"];
    struct writer length = writer_on(buffer, sizeof buffer);
    write_decimal(&length, body.length);
    if (body.has_length)
        write_header(out, BYTES("Content-Length"), writer_bytes(&length), SIZE_MAX);
    else if (body.follows)
        write_header(out, BYTES("Transfer-Encoding"), BYTES("chunked"), SIZE_MAX);
    wire_number(out, VISIT_LACKS_BODY, body.follows);
}

void write_sample(struct writer *out, uint64_t microseconds, const struct visit *visit, uint32_t weight)
{
    const struct http_request *request = visit->request;
    size_t record = wire_open(out, RECORDS_SAMPLE);
    write_owner(out, visit->zone_id, visit->organization_id);
    size_t message = wire_open(out, OWNER_VISIT);
    write_facts(out, microseconds, visit);
    wire_number(out, VISIT_WEIGHT, weight);
    wire_bytes(out, VISIT_CONTINENT, visit->continent);
    if (write_target(out, request->target, SIZE_MAX))
        note_masked(out, BYTES("?"));
    for (size_t i = 0; i < request->fields.count && !out->overflowed; i++) {
        const struct http_field *field = &request->fields.items[i];
        if (field->kind & ADDED_BY_PROXIES)
            continue;
        bool is_concealed = visit->privacy != ADDRESSES_FULL && holds_address(field->value, visit);
        if (write_header(out, field->name, is_concealed ? MASK : field->value, SIZE_MAX) || is_concealed)
            note_masked(out, field->name);
    }
    write_framing(out, request->body);
    wire_close(out, message);
    wire_close(out, record);
}
