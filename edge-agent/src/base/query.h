/* The parameters of a URL's query. */
#pragma once

#include "base/writer.h"

static inline size_t query_most_parameters(struct bytes query)
{
    size_t count = 1;
    for (size_t i = 0; i < query.length; i++)
        count += query.data[i] == '&';
    return count;
}

/* Takes the next that is not empty, name and value together. Fails at the end. */
static inline bool query_take_parameter(struct bytes *query, struct bytes *parameter)
{
    while (query->length)
        if ((*parameter = bytes_take_until(query, '&')).length)
            return true;
    return false;
}

/* Gives what it wrote, which is never longer. A broken escape stays as it is. */
static inline struct bytes write_percent_decoded(struct writer *writer, struct bytes text)
{
    size_t start = writer->length;
    for (size_t i = 0; i < text.length; i++) {
        int high = text.data[i] == '%' && i + 2 < text.length ? hex_digit_value(text.data[i + 1]) : -1;
        int low = high < 0 ? -1 : hex_digit_value(text.data[i + 2]);
        write_u8(writer, low < 0 ? text.data[i] : (uint8_t)(16 * high + low));
        i += low < 0 ? 0 : 2;
    }
    return bytes_after(writer_bytes(writer), start);
}
