/* What TLS reads from the store. Every `path` is as in base/domain.h, and each look-up fails if there is no entry. */
#pragma once

#include "store/format.h"

/* An entry as the workers sent it, and as control validated it. */
struct store_message {
    struct bytes packed; /* The protobuf, which may be empty. */
    struct digest hash;  /* Whatever was decoded from it is current for as long as this is the same. */
};

bool store_find_platform_tls(const struct store_view *view, struct store_message *message);
bool store_find_certificate(const struct store_view *view, const uint8_t *zone_id, const uint8_t *certificate_id,
                            struct store_message *message);

/* For exactly this path: that of a wildcard ends in "\1*". */
bool store_find_certified_name(const struct store_view *view, const uint8_t *zone_id, struct bytes path,
                               struct store_message *message);

/* `fingerprint` is the certificate's SHA-256. */
bool store_is_issued(const struct store_view *view, const uint8_t *zone_id, const struct digest *fingerprint,
                     Selvedge__Issued__Purpose purpose);

/* `token` may be anything. The answer is printable ASCII. */
bool store_find_http_challenge(const struct store_view *view, const uint8_t *zone_id, struct bytes token,
                               struct bytes *key_authorization);

/* The values as TXT records. */
bool store_find_dns_challenge(const struct store_view *view, const uint8_t *zone_id, struct bytes path,
                              struct record_set *set);
