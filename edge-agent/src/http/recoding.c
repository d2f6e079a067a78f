#include "http/recoding.h"

#include "http/body/coder_stage.h"
#include "http/pacer.h"

/* At once, on one server. A zone may have half. The encoder that follows a decoder is not counted. */
static const size_t limits[CODER_CLASS_COUNT] = {
    [NARROW_DECODER] = 1024,
    [WIDE_DECODER] = 32,
    [NARROW_ENCODER] = 1024,
    [WIDE_ENCODER] = 256,
};

enum {
    THOROUGH_WIDE_COUNT = 4 /* Such an encoder needs as much memory as so many quick ones. */
};

struct claim {
    enum coder_class class;
    size_t count;
};

/* Passes everything on, and holds the claim for as long as the flow lasts. */
struct share {
    struct body_stage stage;
    struct exchange *exchange;
    struct claim claim;
};

struct recoding {
    struct share share;
    struct coder_stage decoder;
    struct coder_stage encoder;
};

struct encoding {
    struct share share;
    struct coder_stage encoder;
    struct pacer pacer;
};

static struct claim claim_to_decode(enum content_coding coding)
{
    return (struct claim){coding_has_wide_window(coding) ? WIDE_DECODER : NARROW_DECODER, 1};
}

static struct claim claim_to_encode(enum content_coding coding, bool is_thorough)
{
    if (!coding_has_wide_window(coding))
        return (struct claim){NARROW_ENCODER, 1};
    return (struct claim){WIDE_ENCODER, is_thorough ? THOROUGH_WIDE_COUNT : 1};
}

static bool has_room_for(const struct exchange *exchange, struct claim claim)
{
    size_t limit = limits[claim.class];
    return exchange->proxy->coders[claim.class] + claim.count <= limit &&
           exchange->route.tenant->coders[claim.class] + claim.count <= limit / 2;
}

static void give_share_back(struct body_stage *stage)
{
    const struct share *share = CONTAINER_OF(stage, struct share, stage);
    share->exchange->proxy->coders[share->claim.class] -= share->claim.count;
    share->exchange->route.tenant->coders[share->claim.class] -= share->claim.count;
}

static void take_share(struct share *share, struct exchange *exchange, struct claim claim)
{
    *share = (struct share){{.next = body_stage_pull, .release = give_share_back}, exchange, claim};
    exchange->proxy->coders[claim.class] += claim.count;
    exchange->route.tenant->coders[claim.class] += claim.count;
    body_flow_add(exchange_body_flow(exchange), &share->stage);
}

/*
 * A page is compressed anew, so a denser coding would gain the visitor little, and cost the edge megabytes. Readers who
 * stall can use up the zone's decoders, and that must cost other pages their compression rather than their changes.
 */
void recoding_offer_cheap_coding(struct exchange *exchange)
{
    struct http_fields *fields = &exchange->request.fields;
    if (coding_gzip_is_accepted(fields))
        http_fields_replace(fields, BYTES("Accept-Encoding"),
                            has_room_for(exchange, claim_to_decode(CODING_GZIP)) ? BYTES("gzip") : BYTES("identity"));
}

bool recoding_can_decode(const struct exchange *exchange)
{
    enum content_coding coding = coding_of_response(&exchange->response.fields);
    return coding == CODING_IDENTITY || exchange->recoding ||
           (coding != CODING_OTHER && has_room_for(exchange, claim_to_decode(coding)));
}

bool recoding_decode(struct exchange *exchange)
{
    enum content_coding coding = coding_of_response(&exchange->response.fields);
    if (coding == CODING_IDENTITY || exchange->recoding)
        return true;
    struct recoding *recoding =
        recoding_can_decode(exchange) ? arena_allocate(&exchange->arena, sizeof *recoding) : NULL;
    if (!recoding)
        return false;
    take_share(&recoding->share, exchange, claim_to_decode(coding));
    coder_stage_join(&recoding->decoder, &exchange->flow, coding, CODER_DECODES);
    exchange->response.body.has_length = false;
    exchange->recoding = recoding;
    return true;
}

void recoding_restore(struct exchange *exchange)
{
    struct recoding *recoding = exchange->recoding;
    if (recoding)
        coder_stage_join(&recoding->encoder, &exchange->flow, recoding->decoder.coder.coding, CODER_ENCODES);
    exchange->recoding = NULL; /* An error page may yet take this response's place, and pass the phases again. */
}

bool recoding_encode(struct exchange *exchange, enum content_coding coding, bool is_thorough)
{
    struct claim claim = claim_to_encode(coding, is_thorough);
    bool is_affordable = has_room_for(exchange, claim) && !pacer_share_is_used_up(exchange);
    struct encoding *encoding = is_affordable ? arena_allocate(&exchange->arena, sizeof *encoding) : NULL;
    if (!encoding)
        return false;
    take_share(&encoding->share, exchange, claim);
    coder_stage_join(&encoding->encoder, &exchange->flow, coding, CODER_ENCODES);
    encoding->encoder.coder.is_thorough = is_thorough;
    pacer_join(&encoding->pacer, exchange);
    return true;
}
