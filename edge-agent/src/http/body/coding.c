#include "http/body/coding.h"

enum {
    FULL_WEIGHT = 1000
};

static enum content_coding coding_named(struct bytes name)
{
    static const struct {
        const char *name;
        enum content_coding coding;
    } codings[] = {
        {"gzip", CODING_GZIP}, {"x-gzip", CODING_GZIP}, {"deflate", CODING_DEFLATE},   {"br", CODING_BROTLI},
        {"zstd", CODING_ZSTD}, {"", CODING_IDENTITY},   {"identity", CODING_IDENTITY},
    };
    for (size_t i = 0; i < COUNT_OF(codings); i++)
        if (bytes_equal_ignoring_case(name, bytes_of_text(codings[i].name)))
            return codings[i].coding;
    return CODING_OTHER;
}

enum content_coding coding_of_response(const struct http_fields *response)
{
    enum content_coding coding = CODING_IDENTITY;
    for (size_t i = 0; i < response->count; i++)
        if (bytes_equal_ignoring_case(response->items[i].name, BYTES("content-encoding")))
            coding = coding == CODING_IDENTITY ? coding_named(response->items[i].value) : CODING_OTHER;
    return coding;
}

struct bytes coding_name(enum content_coding coding)
{
    static const char *const names[] = {
        [CODING_IDENTITY] = "identity", [CODING_GZIP] = "gzip", [CODING_DEFLATE] = "deflate",
        [CODING_BROTLI] = "br",         [CODING_ZSTD] = "zstd", [CODING_OTHER] = "",
    };
    return bytes_of_text(names[coding]);
}

/* RFC 9110, 12.4.2. Anything but a fraction counts in full. */
static uint16_t weight_of(struct bytes parameters)
{
    struct bytes text = http_trim(parameters);
    if (!bytes_take_prefix_ignoring_case(&text, BYTES("q=0")))
        return FULL_WEIGHT;
    bytes_take_prefix_ignoring_case(&text, BYTES("."));
    unsigned weight = 0;
    for (size_t i = 0; i < 3; i++)
        weight = 10 * weight + (i < text.length && (uint8_t)(text.data[i] - '0') < 10 ? text.data[i] - '0' : 0);
    return (uint16_t)weight;
}

struct coding_weights coding_weights_of(const struct http_fields *request)
{
    struct coding_weights weights = {0};
    unsigned named = 0;
    uint16_t of_others = 0;
    for (size_t i = 0; i < request->count; i++) {
        if (!bytes_equal_ignoring_case(request->items[i].name, BYTES("accept-encoding")))
            continue;
        for (struct bytes list = request->items[i].value; list.length;) {
            struct bytes item = bytes_take_until(&list, ',');
            struct bytes name = http_trim(bytes_take_until(&item, ';'));
            if (bytes_equal(name, BYTES("*"))) {
                of_others = weight_of(item);
            } else if (name.length) {
                enum content_coding coding = coding_named(name);
                weights.of[coding] = weight_of(item);
                named |= 1U << coding;
            }
        }
    }
    for (enum content_coding coding = 0; coding < CODING_OTHER; coding++)
        if (!(named & 1U << coding))
            weights.of[coding] = of_others;
    return weights;
}

bool coding_gzip_is_accepted(const struct http_fields *request)
{
    return coding_weights_of(request).of[CODING_GZIP] > 0;
}
