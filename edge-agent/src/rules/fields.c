#include "rules/fields.h"

#include "rules/collections.h"
#include "rules/readers.h"

/* In place of a reader's variant: how far below its map such a field is in the table. */
enum {
    NAMES = 1,
    VALUES = 2,
};

static const struct field fields[] = {
    {"ip.src", TYPE_ADDRESS, read_client_field, CLIENT_ADDRESS, 0},
    {"ip.src.country", TYPE_TEXT, read_client_field, CLIENT_COUNTRY, 0},
    {"ip.src.continent", TYPE_TEXT, read_client_field, CLIENT_CONTINENT, 0},
    {"ip.src.asnum", TYPE_INTEGER, read_client_field, CLIENT_AS_NUMBER, 0},
    {"ip.src.is_in_european_union", TYPE_BOOLEAN, read_client_field, CLIENT_IS_IN_THE_EU, 0},
    {"cf.threat_score", TYPE_INTEGER, read_client_field, CLIENT_THREAT_SCORE, 0},

    {"http.host", TYPE_TEXT, read_request_field, REQUEST_HOST, 0},
    {"http.request.method", TYPE_TEXT, read_request_field, REQUEST_METHOD, 0},
    {"http.request.version", TYPE_TEXT, read_request_field, REQUEST_VERSION, 0},
    {"http.request.timestamp.sec", TYPE_INTEGER, read_request_field, REQUEST_SECONDS, 0},
    {"http.request.timestamp.msec", TYPE_INTEGER, read_request_field, REQUEST_MILLISECONDS, 0},
    {"cf.ray_id", TYPE_TEXT, read_request_field, REQUEST_RAY, 0},
    {"cf.edge.server_port", TYPE_INTEGER, read_request_field, REQUEST_PORT, 0},
    {"ssl", TYPE_BOOLEAN, read_request_field, REQUEST_IS_SECURE, 0},
    {"cf.tls_version", TYPE_TEXT, read_request_field, REQUEST_TLS_VERSION, 0},
    {"cf.tls_cipher", TYPE_TEXT, read_request_field, REQUEST_TLS_CIPHER, 0},

    {"http.request.full_uri", TYPE_TEXT, read_uri_field, URI_FULL, 0},
    {"http.request.uri", TYPE_TEXT, read_uri_field, URI_TARGET, 0},
    {"http.request.uri.path", TYPE_TEXT, read_uri_field, URI_PATH, 0},
    {"http.request.uri.path.extension", TYPE_TEXT, read_uri_field, URI_EXTENSION, 0},
    {"http.request.uri.query", TYPE_TEXT, read_uri_field, URI_QUERY, 0},
    {"http.request.uri.args", TYPE_MAP, read_uri_field, URI_ARGUMENTS, 0},
    {"http.request.uri.args.names", TYPE_TEXTS, NULL, NAMES, 0},
    {"http.request.uri.args.values", TYPE_TEXTS, NULL, VALUES, 0},

    {"raw.http.request.full_uri", TYPE_TEXT, read_uri_field, URI_RAW | URI_FULL, 0},
    {"raw.http.request.uri", TYPE_TEXT, read_uri_field, URI_RAW | URI_TARGET, 0},
    {"raw.http.request.uri.path", TYPE_TEXT, read_uri_field, URI_RAW | URI_PATH, 0},
    {"raw.http.request.uri.path.extension", TYPE_TEXT, read_uri_field, URI_RAW | URI_EXTENSION, 0},
    {"raw.http.request.uri.query", TYPE_TEXT, read_uri_field, URI_RAW | URI_QUERY, 0},
    {"raw.http.request.uri.args", TYPE_MAP, read_uri_field, URI_RAW | URI_ARGUMENTS, 0},
    {"raw.http.request.uri.args.names", TYPE_TEXTS, NULL, NAMES, 0},
    {"raw.http.request.uri.args.values", TYPE_TEXTS, NULL, VALUES, 0},

    {"http.request.headers", TYPE_MAP, read_header_field, HEADERS_ALL, 0},
    {"http.request.headers.names", TYPE_TEXTS, NULL, NAMES, 0},
    {"http.request.headers.values", TYPE_TEXTS, NULL, VALUES, 0},
    {"http.request.headers.truncated", TYPE_BOOLEAN, read_header_field, HEADERS_ARE_TRUNCATED, 0},
    {"http.user_agent", TYPE_TEXT, read_header_field, HEADER_USER_AGENT, 0},
    {"http.referer", TYPE_TEXT, read_header_field, HEADER_REFERER, 0},
    {"http.x_forwarded_for", TYPE_TEXT, read_header_field, HEADER_FORWARDED_FOR, 0},
    {"http.cookie", TYPE_TEXT, read_header_field, HEADER_COOKIE, 0},
    {"http.request.cookies", TYPE_MAP, read_header_field, HEADER_COOKIES, 0},
    {"http.request.accepted_languages", TYPE_TEXTS, read_header_field, HEADER_LANGUAGES, 0},
    {"http.request.body.mime", TYPE_TEXT, read_header_field, HEADER_MEDIA_TYPE, 0},

    {"http.request.body.raw", TYPE_TEXT, read_content_field, CONTENT_RAW, RULE_NEEDS_BODY},
    {"http.request.body.truncated", TYPE_BOOLEAN, read_content_field, CONTENT_IS_TRUNCATED, RULE_NEEDS_BODY},
    {"http.request.body.size", TYPE_INTEGER, read_content_field, CONTENT_SIZE, RULE_NEEDS_BODY},
    {"http.request.body.multipart", TYPE_MAP, read_content_field, CONTENT_PARTS, RULE_NEEDS_BODY},
    {"http.request.body.form", TYPE_MAP, read_content_field, CONTENT_FORM, RULE_NEEDS_BODY},
    {"http.request.body.form.names", TYPE_TEXTS, NULL, NAMES, RULE_NEEDS_BODY},
    {"http.request.body.form.values", TYPE_TEXTS, NULL, VALUES, RULE_NEEDS_BODY},

    {"cf.tls_client_auth.cert_presented", TYPE_BOOLEAN, read_certificate_field, CERTIFICATE_IS_PRESENTED, 0},
    {"cf.tls_client_auth.cert_verified", TYPE_BOOLEAN, read_certificate_field, CERTIFICATE_IS_VERIFIED, 0},
    {"cf.tls_client_auth.cert_revoked", TYPE_BOOLEAN, read_certificate_field, CERTIFICATE_IS_REVOKED, 0},
    {"cf.tls_client_auth.cert_subject_dn", TYPE_TEXT, read_certificate_field, CERTIFICATE_SUBJECT, 0},
    {"cf.tls_client_auth.cert_issuer_dn", TYPE_TEXT, read_certificate_field, CERTIFICATE_ISSUER, 0},
    {"cf.tls_client_auth.cert_serial", TYPE_TEXT, read_certificate_field, CERTIFICATE_SERIAL, 0},
    {"cf.tls_client_auth.cert_fingerprint_sha256", TYPE_TEXT, read_certificate_field, CERTIFICATE_FINGERPRINT, 0},

    {"http.response.code", TYPE_INTEGER, read_response_field, RESPONSE_STATUS, RULE_NEEDS_RESPONSE},
    {"http.response.content_type.media_type", TYPE_TEXT, read_response_field, RESPONSE_MEDIA_TYPE, RULE_NEEDS_RESPONSE},
    {"http.response.headers", TYPE_MAP, read_response_field, RESPONSE_HEADERS, RULE_NEEDS_RESPONSE},
    {"http.response.headers.names", TYPE_TEXTS, NULL, NAMES, RULE_NEEDS_RESPONSE},
    {"http.response.headers.values", TYPE_TEXTS, NULL, VALUES, RULE_NEEDS_RESPONSE},
};

/* Values lie in the order in which they were first read, so that a request touches few lines of the cache. */
struct field_memo {
    uint8_t count;
    uint8_t places[COUNT_OF(fields)]; /* From 1. */
    struct rule_value values[COUNT_OF(fields)];
};

const struct field *field_at(size_t index)
{
    return index < COUNT_OF(fields) ? &fields[index] : NULL;
}

const struct field *field_named(struct bytes name)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (bytes_equal(name, bytes_of_text(fields[i].name)))
            return &fields[i];
    return NULL;
}

bool field_awaits_body(const struct field *field, const struct rule_facts *facts)
{
    return field->needs & RULE_NEEDS_BODY && !facts->has_body &&
           content_field_needs_body(facts, (field->read ? field : field - field->variant)->variant);
}

/* Member by member: a plain copy loads 16 bytes at once, and stalls until the stores that made them are done. */
static const struct rule_value *keep(struct rule_value *kept, const volatile struct rule_value *fresh)
{
    kept->kind = fresh->kind;
    kept->folds_names = fresh->folds_names;
    kept->text.data = fresh->text.data;
    kept->text.length = fresh->text.length;
    return kept;
}

static struct rule_value read_column(const struct field *field, struct rule_facts *facts)
{
    const struct rule_value *map = field_read(field - field->variant, facts);
    return map->kind == VALUE_MAP ? map_column(facts, map->map, field->variant == NAMES) : MISSING_VALUE;
}

const struct rule_value *field_read(const struct field *field, struct rule_facts *facts)
{
    static const struct rule_value missing = {.kind = VALUE_MISSING};
    if (!facts->memo && (facts->memo = rule_facts_allocate(facts, sizeof *facts->memo)))
        memset(facts->memo, 0, offsetof(struct field_memo, values));
    struct field_memo *memo = facts->memo;
    if (!memo || (field->needs & RULE_NEEDS_RESPONSE && !facts->response))
        return &missing;
    uint8_t *place = &memo->places[field - fields];
    if (*place)
        return &memo->values[*place - 1];
    struct rule_value value = field->read ? field->read(facts, field->variant) : read_column(field, facts);
    if (facts->budget.is_exhausted)
        return &missing;
    *place = ++memo->count;
    return keep(&memo->values[*place - 1], &value);
}

const struct field *field_map_behind(const struct field *field)
{
    return !field->read && field->variant == VALUES ? field - VALUES : NULL;
}

bool field_is_monotonous(const struct field *field)
{
    return field->read == read_request_field;
}
