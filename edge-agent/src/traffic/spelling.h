/* Computed texts, as parts of a URL. */
#pragma once

#include "base/writer.h"

/* Percent-encodes white space, control characters, bytes beyond ASCII and the characters of `also`. */
static inline void write_url_part(struct writer *url, struct bytes text, const char *also)
{
    for (size_t i = 0; i < text.length && !url->overflowed; i++) {
        uint8_t byte = text.data[i];
        if (byte <= ' ' || byte >= 0x7f || strchr(also, byte))
            write_percent_escape(url, byte);
        else
            write_u8(url, byte);
    }
}

/* With its `?`, or empty. */
static inline struct bytes query_in(struct bytes target)
{
    struct bytes rest = target;
    return bytes_after(target, bytes_take_until(&rest, '?').length);
}
