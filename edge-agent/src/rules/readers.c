#include "rules/readers.h"

#include "rules/collections.h"
#include "rules/texts.h"
#include "waf/body/body.h"

/* The member states, and the regions of theirs that have a code of their own. */
static bool is_in_the_eu(const char country[static 2])
{
    static const char codes[] = "ATAXBEBGCYCZDEDKEEESFIFRGFGPGRHRHUIEITLTLULVMFMQMTNLPLPTREROSESISKYT";
    for (const char *code = codes; *code; code += 2)
        if (memcmp(code, country, 2) == 0)
            return true;
    return false;
}

static struct rule_value code_value(const char code[static 2])
{
    return text_value(code[0] ? bytes_of(code, 2) : BYTES("XX"));
}

struct rule_value read_client_field(struct rule_facts *facts, unsigned variant)
{
    const struct ip_address *client = &facts->client;
    if (variant == CLIENT_ADDRESS)
        return client->length ? address_value(bytes_of(client->bytes, client->length)) : MISSING_VALUE;
    if (variant == CLIENT_THREAT_SCORE) {
        bool is_known = facts->sources && facts->sources->threat_score;
        return integer_value(is_known ? facts->sources->threat_score(facts->context) : 0);
    }
    rule_facts_place(facts);
    if (variant == CLIENT_AS_NUMBER)
        return integer_value(facts->place.as_number);
    if (variant == CLIENT_IS_IN_THE_EU)
        return boolean_value(is_in_the_eu(facts->place.country));
    return code_value(variant == CLIENT_COUNTRY ? facts->place.country : facts->place.continent);
}

struct rule_value read_request_field(struct rule_facts *facts, unsigned variant)
{
    switch ((enum request_variant)variant) {
    case REQUEST_HOST:
        return text_value(facts->request->host);
    case REQUEST_METHOD:
        return text_value(facts->request->method);
    case REQUEST_VERSION:
        return text_value(facts->version);
    case REQUEST_RAY: {
        struct bytes ray = facts->request->ray;
        return text_value(bytes_take_until(&ray, '-')); /* Without the edge's name. */
    }
    case REQUEST_PORT:
        return integer_value(facts->server_port);
    case REQUEST_SECONDS:
        return size_value(facts->microseconds / 1000000);
    case REQUEST_MILLISECONDS:
        return size_value(facts->microseconds / 1000 % 1000);
    case REQUEST_IS_SECURE:
        return boolean_value(bytes_equal(facts->request->scheme, BYTES("https")));
    case REQUEST_TLS_VERSION:
        return text_value(facts->tls_version);
    case REQUEST_TLS_CIPHER:
        return text_value(facts->tls_cipher);
    }
    return MISSING_VALUE;
}

/* A dot that starts a segment marks a hidden file, and no extension. */
static struct bytes extension_of(struct bytes path)
{
    for (size_t at = path.length; at > 1 && path.data[at - 1] != '/'; at--)
        if (path.data[at - 1] == '.' && path.data[at - 2] != '/')
            return bytes_after(path, at);
    return BYTES("");
}

struct rule_value read_uri_field(struct rule_facts *facts, unsigned variant)
{
    struct bytes target = variant & URI_RAW ? facts->raw_target : facts->target;
    struct bytes query = target;
    struct bytes path = bytes_take_until(&query, '?');
    switch (variant & ~URI_RAW) {
    case URI_FULL: {
        struct rule_value parts[] = {text_value(facts->request->scheme), text_value(BYTES("://")),
                                     text_value(facts->request->host), text_value(target)};
        return text_join(facts, (struct rule_array){parts, COUNT_OF(parts)}, BYTES(""));
    }
    case URI_TARGET:
        return text_value(target);
    case URI_PATH:
        return text_value(path);
    case URI_EXTENSION:
        return text_in_case(facts, extension_of(path), LOWER_CASE);
    case URI_QUERY:
        return text_value(query);
    default:
        return collect_arguments(facts, query);
    }
}

static struct rule_value media_type_of(struct rule_facts *facts, const struct http_fields *fields)
{
    struct bytes content_type = http_fields_value(fields, FIELD_CONTENT_TYPE);
    return text_in_case(facts, http_trim(bytes_take_until(&content_type, ';')), LOWER_CASE);
}

struct rule_value read_header_field(struct rule_facts *facts, unsigned variant)
{
    switch ((enum header_variant)variant) {
    case HEADERS_ALL:
        return collect_request_headers(facts);
    case HEADERS_ARE_TRUNCATED:
        return boolean_value(false); /* A head that is too large is refused. */
    case HEADER_USER_AGENT:
        return collect_header(facts, BYTES("user-agent"), BYTES(", "));
    case HEADER_REFERER:
        return collect_header(facts, BYTES("referer"), BYTES(", "));
    case HEADER_FORWARDED_FOR:
        return collect_header(facts, BYTES("x-forwarded-for"), BYTES(", "));
    case HEADER_COOKIE:
        return collect_header(facts, BYTES("cookie"), BYTES("; "));
    case HEADER_COOKIES:
        return collect_cookies(facts, collect_header(facts, BYTES("cookie"), BYTES("; ")).text);
    case HEADER_LANGUAGES:
        return collect_languages(facts, collect_header(facts, BYTES("accept-language"), BYTES(",")).text);
    case HEADER_MEDIA_TYPE:
        return media_type_of(facts, &facts->request->fields);
    }
    return MISSING_VALUE;
}

/* Any Content-Type counts, since origins differ in which of several they heed. */
static const struct http_field *find_content_type(const struct rule_facts *facts, enum content_variant variant)
{
    const struct http_fields *fields = &facts->request->fields;
    for (size_t i = 0; i < fields->count; i++)
        if (fields->items[i].kind == FIELD_CONTENT_TYPE &&
            body_format_of(fields->items[i].value) == (variant == CONTENT_FORM ? BODY_FORM : BODY_MULTIPART))
            return &fields->items[i];
    return NULL;
}

bool content_field_needs_body(const struct rule_facts *facts, enum content_variant variant)
{
    if (!facts->request->body.follows)
        return false;
    if (variant == CONTENT_FORM || variant == CONTENT_PARTS)
        return find_content_type(facts, variant);
    return variant != CONTENT_SIZE || !facts->request->body.has_length;
}

struct rule_value read_content_field(struct rule_facts *facts, unsigned variant)
{
    const struct http_body *framing = &facts->request->body;
    if (variant == CONTENT_RAW)
        return text_value(facts->body);
    if (variant == CONTENT_IS_TRUNCATED)
        return boolean_value(facts->is_body_truncated);
    if (variant == CONTENT_SIZE) /* Without a length, all that is known of a longer body is that it is longer. */
        return size_value(framing->has_length ? framing->length : facts->body.length + facts->is_body_truncated);
    const struct http_field *content_type = find_content_type(facts, variant);
    if (content_type && variant == CONTENT_PARTS)
        return collect_parts(facts, content_type->value);
    return collect_arguments(facts, content_type ? facts->body : BYTES(""));
}

struct rule_value read_certificate_field(struct rule_facts *facts, unsigned variant)
{
    struct rule_certificate shown = {0};
    if (facts->sources && facts->sources->certificate)
        shown = facts->sources->certificate(facts->context);
    const struct rule_value values[] = {
        [CERTIFICATE_IS_PRESENTED] = boolean_value(shown.is_presented),
        [CERTIFICATE_IS_VERIFIED] = boolean_value(shown.is_verified),
        [CERTIFICATE_IS_REVOKED] = boolean_value(shown.is_revoked),
        [CERTIFICATE_SUBJECT] = text_value(shown.subject),
        [CERTIFICATE_ISSUER] = text_value(shown.issuer),
        [CERTIFICATE_SERIAL] = text_value(shown.serial),
        [CERTIFICATE_FINGERPRINT] = text_value(shown.fingerprint),
    };
    return values[variant];
}

struct rule_value read_response_field(struct rule_facts *facts, unsigned variant)
{
    if (variant == RESPONSE_STATUS)
        return integer_value(facts->response->status);
    return variant == RESPONSE_HEADERS ? collect_response_headers(facts)
                                       : media_type_of(facts, &facts->response->fields);
}
