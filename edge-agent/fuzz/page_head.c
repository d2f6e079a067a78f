/* Whatever a policy or a validator holds, the tag stays one element, policies only grow, and an ETag unwraps as it was.
 */
#include "../tests/support/sample.h"
#include "apps/csp.h"
#include "apps/pages.h"
#include "apps/validators.h"
#include "delivery/negotiation.h"
#include "seeding.h"

static const char *const seeds[] = {
    "default-src 'none'; script-src 'nonce-YQ==' 'strict-dynamic', style-src a; script-src-elem 'sha256-a' ;",
    "sandbox allow-scripts allow-same-origin;default-src 'self' 'unsafe-inline'",
    "W/\"a,b-apps-s0000000000000000\", \"Sun._06_Nov_1994_08:49:37_GMT-apps-d0000000000000000\"",
    "Sun, 06 Nov 1994 08:49:37 GMT",
    "text/html; a=b; charset=\"utf-16\"",
    "br;q=0.25, gzip;q=0.0, *",
};
static const struct digest script;

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return mutate_texts(data, size, max_size, seed, seeds, COUNT_OF(seeds));
}

static struct http_fields one_field(struct arena *arena, struct bytes name, struct bytes value)
{
    struct http_fields fields = {.items = sample_allocate(arena, sizeof *fields.items), .capacity = 1};
    http_fields_add(&fields, http_field_kind(name), name, value);
    return fields;
}

static size_t count_of(struct bytes text, uint8_t wanted)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += text.data[i] == wanted;
    return count;
}

static void require_policy_laws(struct arena *arena, struct bytes policy)
{
    struct http_fields fields = one_field(arena, BYTES("Content-Security-Policy"), policy);
    struct tag_terms terms;
    bool is_admitted =
        csp_admit_bundle(&fields, &(struct http_request){.host = BYTES("a.test")}, &script, arena, &terms);
    struct bytes amended = fields.items[0].value;
    REQUIRE(is_admitted || bytes_equal(amended, policy));
    REQUIRE(count_of(amended, ';') == count_of(policy, ';') && count_of(amended, ',') == count_of(policy, ','));
    size_t kept = 0;
    for (size_t i = 0; i < amended.length && kept < policy.length; i++)
        kept += amended.data[i] == policy.data[kept];
    REQUIRE(kept == policy.length);

    uint8_t room[APP_MAX_TAG];
    struct writer tag = writer_on(room, sizeof room);
    app_write_tag(&tag, &script, &terms);
    REQUIRE(!tag.overflowed && count_of(writer_bytes(&tag), '>') == 2 && !count_of(terms.nonce, '"'));
}

static void require_round_trip(struct arena *arena, struct bytes name, struct bytes value)
{
    struct http_response response = {.status = 200, .fields = one_field(arena, name, value)};
    struct revalidation revalidation = {0};
    validators_wrap(&response, &script, &revalidation, arena);
    if (!value.length || !response.fields.count)
        return;
    struct http_fields request = one_field(arena, BYTES("If-None-Match"), response.fields.items[0].value);
    REQUIRE(validators_unwrap(&request, &script, true, arena, &revalidation) && request.count == 1);
    REQUIRE(bytes_equal(request.items[0].value, value) || validators_list_holds(value, request.items[0].value));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = arena_with_limit(1 << 20);
    struct bytes value = bytes_of(data, size);
    require_policy_laws(&arena, value);
    require_round_trip(&arena, BYTES("ETag"), value);
    require_round_trip(&arena, BYTES("Last-Modified"), value);

    struct http_fields fields = one_field(&arena, BYTES("If-None-Match"), value);
    struct revalidation revalidation;
    REQUIRE(validators_unwrap(&fields, &script, true, &arena, &revalidation));
    REQUIRE(!fields.count || fields.items[0].value.length <= size);

    enum page_charset charset;
    struct http_response response = {.status = 200, .fields = one_field(&arena, BYTES("Content-Type"), value)};
    REQUIRE(!response_is_page(&response, &charset) || size >= strlen("text/html"));
    fields = one_field(&arena, BYTES("Accept-Encoding"), value);
    REQUIRE(!coding_gzip_is_accepted(&fields) || size >= strlen("gzip") || count_of(value, '*'));
    enum content_coding ranked[OFFERED_CODINGS];
    struct coding_weights weights = coding_weights_of(&fields);
    for (size_t i = 0, count = rank_codings(weights, size % 2, ranked); i < count; i++)
        REQUIRE(weights.of[ranked[i]] && (!i || weights.of[ranked[i - 1]] >= weights.of[ranked[i]]));
    arena_clear(&arena);
    return 0;
}
