#include "cache/http/selector.h"

#include "base/writer.h"
#include "http/body/coding.h"
#include "http/twins.h"

#define ACCEPT_ENCODING BYTES("Accept-Encoding")

/* The visitor's head, what the edge and its rules add to it, and the names in Vary. */
enum {
    MAX_MATERIAL = 4 * HTTP_MAX_HEAD
};

enum part {
    PART_RULES,
    PART_UNANNOUNCED,
    PART_VARY,
    PART_TWIN,
    PART_VALUE,
};

/* Frameworks route or write links by these, and CORS answers by the first, and few of them say so in Vary. */
static const char *const unannounced[] = {
    "origin",
    "x-forwarded-prefix",
    "x-forwarded-protocol",
    "x-forwarded-scheme",
    "x-forwarded-server",
    "x-forwarded-ssl",
    "x-host",
    "x-http-method",
    "x-http-method-override",
    "x-method-override",
    "x-original-host",
    "x-original-url",
    "x-rewrite-url",
    "x-url-scheme",
};

static bool is_unannounced(struct bytes name)
{
    if (!name.length || (ascii_lower(name.data[0]) != 'x' && ascii_lower(name.data[0]) != 'o'))
        return false;
    for (size_t i = 0; i < COUNT_OF(unannounced); i++)
        if (names_are_twins(name, bytes_of_text(unannounced[i])))
            return true;
    return false;
}

struct vary {
    struct bytes names[MAX_VARY_NAMES];
    size_t count;
};

static bool vary_add(struct vary *vary, struct bytes name)
{
    for (size_t i = 0; i < vary->count; i++)
        if (names_are_twins(vary->names[i], name))
            return true;
    if (vary->count == MAX_VARY_NAMES || bytes_equal(name, BYTES("*")))
        return false;
    vary->names[vary->count++] = name;
    return true;
}

static bool read_vary(const struct http_fields *response, struct vary *vary)
{
    vary->count = 0;
    size_t at = 0;
    for (struct bytes list; http_fields_next_named(response, BYTES("Vary"), &at, &list);)
        for (struct bytes name; http_take_token(&list, &name);)
            if (name.length && !vary_add(vary, name))
                return false;
    /* Whether or not the origin says so, not every visitor can read a compressed body. */
    return !http_fields_named(response, BYTES("Content-Encoding")) || vary_add(vary, ACCEPT_ENCODING);
}

bool selector_can_follow(const struct http_fields *response)
{
    struct vary vary;
    return read_vary(response, &vary);
}

struct bytes selector_accepted_codings(const struct http_fields *request)
{
    static const char *const spellings[] = {
        "identity", "gzip", "br", "gzip, br", "zstd", "gzip, zstd", "br, zstd", "gzip, br, zstd",
    };
    struct coding_weights weights = coding_weights_of(request);
    size_t set =
        (weights.of[CODING_GZIP] ? 1 : 0) + (weights.of[CODING_BROTLI] ? 2 : 0) + (weights.of[CODING_ZSTD] ? 4 : 0);
    return bytes_of_text(spellings[set]);
}

/* No name or value holds a line feed, so that ends each. */
static void write_name(struct writer *out, enum part part, struct bytes name)
{
    write_u8(out, part);
    for (size_t i = 0; i < name.length; i++)
        write_u8(out, ascii_lower(name.data[i]));
    write_u8(out, '\n');
}

static void write_value(struct writer *out, struct bytes value)
{
    write_u8(out, PART_VALUE);
    write_bytes(out, value);
    write_u8(out, '\n');
}

/* Languages mean the same in any case and with any spacing. Of other fields that is not known. */
static void write_field(struct writer *out, const struct http_field *field, struct bytes vary_name)
{
    if (!bytes_equal_ignoring_case(field->name, vary_name))
        write_name(out, PART_TWIN, field->name);
    if (!bytes_equal_ignoring_case(field->name, BYTES("Accept-Language"))) {
        write_value(out, field->value);
        return;
    }
    for (struct bytes list = field->value; list.length;)
        write_name(out, PART_VALUE, http_trim(bytes_take_until(&list, ',')));
}

static void write_variation(struct writer *out, const struct http_fields *request, struct bytes name)
{
    write_name(out, PART_VARY, name);
    bool is_coding = bytes_equal_ignoring_case(name, ACCEPT_ENCODING);
    if (is_coding)
        write_value(out, selector_accepted_codings(request));
    for (size_t i = 0; i < request->count; i++) {
        const struct http_field *field = &request->items[i];
        if (names_are_twins(field->name, name) && !(is_coding && bytes_equal_ignoring_case(field->name, name)))
            write_field(out, field, name);
    }
}

/* So that what a rule had stored against the origin's word is not served once that rule is gone. */
static void write_rules(struct writer *out, const struct cache_settings *settings)
{
    if (settings->edge_ttl.mode == TTL_RESPECT_ORIGIN && !settings->status_ttl_count &&
        !settings->has_deception_armor && settings->eligibility == CACHE_BY_EXTENSION)
        return;
    write_u8(out, PART_RULES);
    write_u8(out, settings->eligibility);
    write_u8(out, settings->has_deception_armor);
    write_u8(out, settings->edge_ttl.mode);
    write_u32(out, settings->edge_ttl.seconds);
    write_u32(out, (uint32_t)settings->status_ttl_count);
    for (size_t i = 0; i < settings->status_ttl_count; i++) {
        write_u16(out, settings->status_ttls[i].first);
        write_u16(out, settings->status_ttls[i].last);
        write_u32(out, (uint32_t)settings->status_ttls[i].seconds);
    }
}

bool selector_make(const struct http_fields *request, const struct http_fields *response,
                   const struct cache_settings *settings, struct digest *selector)
{
    static uint8_t room[MAX_MATERIAL];
    struct writer out = writer_on(room, sizeof room);
    struct vary vary;
    if (!read_vary(response, &vary))
        return false;
    write_rules(&out, settings);
    for (size_t i = 0; i < request->count; i++) {
        if (is_unannounced(request->items[i].name)) {
            write_name(&out, PART_UNANNOUNCED, request->items[i].name);
            write_value(&out, request->items[i].value);
        }
    }
    for (size_t i = 0; i < vary.count; i++)
        write_variation(&out, request, vary.names[i]);
    *selector = (struct digest){0};
    return !out.overflowed && (!out.length || digest_of_entry(BYTES(""), writer_bytes(&out), selector));
}
