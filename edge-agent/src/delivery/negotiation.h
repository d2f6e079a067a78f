/* Which responses are worth compressing, and with what. */
#pragma once

#include "http/body/coding.h"

enum {
    MIN_COMPRESSED_LENGTH = 256, /* Below it, the added headers take what is saved. */
    OFFERED_CODINGS = 3,
};

/* Whether some visitor would get it compressed. */
bool response_is_compressible(const struct http_response *response);

/*
 * The codings that the visitor accepts, the best first, and how many. The visitor's weights decide, and then size.
 * Brotli is the densest only at a level that is too slow unless the result `is_kept`.
 */
size_t rank_codings(struct coding_weights weights, bool is_kept, enum content_coding ranked[static OFFERED_CODINGS]);
