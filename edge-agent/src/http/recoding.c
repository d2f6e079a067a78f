#include "http/recoding.h"

#include "http/body/coder_stage.h"

struct recoding {
    struct exchange *exchange;
    enum content_coding coding;
    struct body_stage share; /* Passes everything on, and counts the recoding for as long as the flow lasts. */
    struct coder_stage decoder;
    struct coder_stage encoder;
};

bool recoding_is_available(const struct exchange *exchange, enum content_coding coding)
{
    bool is_wide = coding_has_wide_window(coding);
    size_t limit = is_wide ? MAX_WIDE_RECODINGS : MAX_NARROW_RECODINGS;
    return exchange->proxy->coders[is_wide] < limit && exchange->route.tenant->coders[is_wide] < limit / 2;
}

struct recoding *recoding_prepare(struct exchange *exchange, enum content_coding coding)
{
    if (!recoding_is_available(exchange, coding))
        return NULL;
    struct recoding *recoding = arena_allocate(&exchange->arena, sizeof *recoding);
    if (recoding) {
        recoding->exchange = exchange;
        recoding->coding = coding;
    }
    return recoding;
}

static void give_share_back(struct body_stage *share)
{
    const struct recoding *recoding = CONTAINER_OF(share, struct recoding, share);
    bool is_wide = coding_has_wide_window(recoding->coding);
    recoding->exchange->proxy->coders[is_wide]--;
    recoding->exchange->route.tenant->coders[is_wide]--;
}

void recoding_add_decoder(struct recoding *recoding)
{
    struct exchange *exchange = recoding->exchange;
    bool is_wide = coding_has_wide_window(recoding->coding);
    exchange->proxy->coders[is_wide]++;
    exchange->route.tenant->coders[is_wide]++;
    recoding->share = (struct body_stage){.next = body_stage_pull, .release = give_share_back};
    body_flow_add(exchange_body_flow(exchange), &recoding->share);
    coder_stage_join(&recoding->decoder, exchange_body_flow(exchange), recoding->coding, CODER_DECODES);
    exchange->response.body.has_length = false;
}

void recoding_add_encoder(struct recoding *recoding)
{
    coder_stage_join(&recoding->encoder, exchange_body_flow(recoding->exchange), recoding->coding, CODER_ENCODES);
}
