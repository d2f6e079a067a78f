/* Which certificate a handshake shows. */
#pragma once

#include "tls/certificate.h"

enum choice {
    CHOICE_MADE,
    CHOICE_NO_CANDIDATE,
    CHOICE_NONE_USABLE,
};

/* Whether the name has a certificate that has not expired. */
bool has_certificate(const struct store_view *view, const uint8_t *zone_id, struct bytes path);

/* Takes the best for `path` with one of these types of key. With CHOICE_MADE, `chosen` is a new reference. */
enum choice choose_certificate(struct entry_cache *certificates, const struct store_view *view, const uint8_t *zone_id,
                               struct bytes path, unsigned key_types, struct tls_certificate **chosen);
