#include "delivery/negotiation.h"

#include "http/body/changes.h"

static bool has_suffix(struct bytes type, struct bytes suffix)
{
    return type.length > suffix.length &&
           bytes_equal_ignoring_case(bytes_after(type, type.length - suffix.length), suffix);
}

static bool is_compressible(struct bytes type)
{
    static const char *const others[] = {
        "application/json",
        "application/javascript",
        "application/x-javascript",
        "application/ecmascript",
        "application/xml",
        "application/x-ndjson",
        "application/yaml",
        "application/rtf",
        "application/wasm",
        "application/x-protobuf",
        "application/vnd.ms-fontobject",
        "application/x-font-ttf",
        "application/x-font-otf",
        "font/ttf",
        "font/otf",
        "image/bmp",
        "image/x-icon",
        "image/vnd.microsoft.icon",
    };
    /* An event stream would tie up an encoder for hours, and some proxies hold compressed ones back. */
    if (bytes_take_prefix_ignoring_case(&type, BYTES("text/")))
        return !bytes_equal_ignoring_case(type, BYTES("event-stream"));
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (bytes_equal_ignoring_case(type, bytes_of_text(others[i])))
            return true;
    return has_suffix(type, BYTES("+json")) || has_suffix(type, BYTES("+xml"));
}

bool response_is_compressible(const struct http_response *response)
{
    struct bytes type = http_fields_value(&response->fields, FIELD_CONTENT_TYPE);
    bool is_short = response->body.has_length && response->body.length < MIN_COMPRESSED_LENGTH;
    return !is_short && is_compressible(http_trim(bytes_take_until(&type, ';'))) && changes_are_allowed(response) &&
           coding_of_response(&response->fields) == CODING_IDENTITY;
}

size_t rank_codings(struct coding_weights weights, bool is_kept, enum content_coding ranked[static OFFERED_CODINGS])
{
    static const enum content_coding preferences[][OFFERED_CODINGS] = {
        [false] = {CODING_ZSTD, CODING_BROTLI, CODING_GZIP},
        [true] = {CODING_BROTLI, CODING_ZSTD, CODING_GZIP},
    };
    size_t count = 0;
    for (size_t i = 0; i < OFFERED_CODINGS; i++) {
        enum content_coding coding = preferences[is_kept][i];
        uint16_t weight = weights.of[coding];
        if (!weight || weight < weights.of[CODING_IDENTITY])
            continue;
        size_t place = count++;
        for (; place && weights.of[ranked[place - 1]] < weight; place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = coding;
    }
    return count;
}
