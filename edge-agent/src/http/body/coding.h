/* Content codings, as Content-Encoding and Accept-Encoding name them. */
#pragma once

#include "http/message.h"

enum content_coding {
    CODING_IDENTITY,
    CODING_GZIP,
    CODING_DEFLATE,
    CODING_BROTLI,
    CODING_ZSTD,
    CODING_OTHER, /* Or several, one upon another. */
};

enum content_coding coding_of_response(const struct http_fields *response);
struct bytes coding_name(enum content_coding coding);

/* How much the visitor likes each coding, in thousandths. 0 is not at all. */
struct coding_weights {
    uint16_t of[CODING_OTHER + 1];
};

struct coding_weights coding_weights_of(const struct http_fields *request);
bool coding_gzip_is_accepted(const struct http_fields *request);

/* Whether its decoder may need megabytes, rather than 32 KB. */
static inline bool coding_has_wide_window(enum content_coding coding)
{
    return coding == CODING_BROTLI || coding == CODING_ZSTD;
}
