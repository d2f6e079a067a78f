/* How each field is read from the facts. Those that share a reader are told apart by its `variant`. */
#pragma once

#include "rules/facts.h"
#include "rules/value.h"

enum client_variant {
    CLIENT_ADDRESS,
    CLIENT_COUNTRY,
    CLIENT_CONTINENT,
    CLIENT_AS_NUMBER,
    CLIENT_IS_IN_THE_EU,
    CLIENT_THREAT_SCORE,
};

enum request_variant {
    REQUEST_HOST,
    REQUEST_METHOD,
    REQUEST_VERSION,
    REQUEST_RAY,
    REQUEST_PORT,
    REQUEST_SECONDS,
    REQUEST_MILLISECONDS,
    REQUEST_IS_SECURE,
    REQUEST_TLS_VERSION,
    REQUEST_TLS_CIPHER,
};

enum uri_variant {
    URI_FULL,
    URI_TARGET,
    URI_PATH,
    URI_EXTENSION,
    URI_QUERY,
    URI_ARGUMENTS,
    URI_RAW = 1 << 3, /* Added to any of them. */
};

enum header_variant {
    HEADERS_ALL,
    HEADERS_ARE_TRUNCATED,
    HEADER_USER_AGENT,
    HEADER_REFERER,
    HEADER_FORWARDED_FOR,
    HEADER_COOKIE,
    HEADER_COOKIES,
    HEADER_LANGUAGES,
    HEADER_MEDIA_TYPE,
};

enum content_variant {
    CONTENT_RAW,
    CONTENT_IS_TRUNCATED,
    CONTENT_SIZE,
    CONTENT_FORM,
    CONTENT_PARTS,
};

enum certificate_variant {
    CERTIFICATE_IS_PRESENTED,
    CERTIFICATE_IS_VERIFIED,
    CERTIFICATE_IS_REVOKED,
    CERTIFICATE_SUBJECT,
    CERTIFICATE_ISSUER,
    CERTIFICATE_SERIAL,
    CERTIFICATE_FINGERPRINT,
};

enum response_variant {
    RESPONSE_STATUS,
    RESPONSE_MEDIA_TYPE,
    RESPONSE_HEADERS,
};

struct rule_value read_client_field(struct rule_facts *facts, unsigned variant);
struct rule_value read_request_field(struct rule_facts *facts, unsigned variant);
struct rule_value read_uri_field(struct rule_facts *facts, unsigned variant);
struct rule_value read_header_field(struct rule_facts *facts, unsigned variant);
struct rule_value read_content_field(struct rule_facts *facts, unsigned variant);
struct rule_value read_certificate_field(struct rule_facts *facts, unsigned variant);
struct rule_value read_response_field(struct rule_facts *facts, unsigned variant);

/* Whether the request's head is not enough to read that one. */
bool content_field_needs_body(const struct rule_facts *facts, enum content_variant variant);
