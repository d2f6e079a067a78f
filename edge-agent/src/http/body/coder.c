#include "http/body/coder.h"

#define ZLIB_CONST
#include <brotli/decode.h>
#include <brotli/encode.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

/* The windows keep a quick encoder near a megabyte or below, and a thorough one near four. */
static const struct effort {
    int zlib_level;
    uint32_t brotli_quality;
    int zstd_level;
    uint8_t window_bits;
} efforts[] = {
    [false] = {.zlib_level = 4, .brotli_quality = 3, .zstd_level = 3, .window_bits = 17},
    [true] = {.zlib_level = 6, .brotli_quality = 6, .zstd_level = 9, .window_bits = 19},
};

enum {
    ZLIB_MEMORY_LEVEL = 8,
    ZSTD_MAX_WINDOW_BITS = 23, /* RFC 9659 */
    GZIP_WRAPPER = 16,
    GZIP_FIRST_BYTE = 0x1f,
};

static enum coder_status status_of(bool has_failed, bool is_done)
{
    if (has_failed)
        return CODER_FAILED;
    return is_done ? CODER_DONE : CODER_MORE;
}

/* Some servers leave zlib's wrapper off `deflate`, and browsers put up with it. */
static int zlib_window_bits(const struct coder *coder, struct bytes input)
{
    if (coder->coding == CODING_GZIP)
        return MAX_WBITS + GZIP_WRAPPER;
    bool is_bare = coder->direction == CODER_DECODES && (input.data[0] & 0x8f) != Z_DEFLATED;
    return is_bare ? -MAX_WBITS : MAX_WBITS;
}

static z_stream *open_zlib(const struct coder *coder, struct bytes input)
{
    z_stream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return NULL;
    int bits = zlib_window_bits(coder, input);
    int level = efforts[coder->is_thorough].zlib_level;
    int result = coder->direction == CODER_DECODES
                     ? inflateInit2(stream, bits)
                     : deflateInit2(stream, level, Z_DEFLATED, bits, ZLIB_MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    if (result == Z_OK)
        return stream;
    free(stream);
    return NULL;
}

static enum coder_status step_zlib(struct coder *coder, enum coder_order order, struct bytes *input,
                                   struct writer *output)
{
    static const int flushes[] = {
        [CODER_CONTINUE] = Z_NO_FLUSH, [CODER_FLUSH] = Z_SYNC_FLUSH, [CODER_FINISH] = Z_FINISH};
    z_stream *stream = coder->state;
    if (coder->has_ended)
        inflateReset(stream);
    stream->next_in = input->data;
    stream->avail_in = (uInt)input->length;
    stream->next_out = output->data + output->length;
    stream->avail_out = (uInt)(output->capacity - output->length);
    bool decodes = coder->direction == CODER_DECODES;
    int result = decodes ? inflate(stream, Z_NO_FLUSH) : deflate(stream, flushes[order]);
    *input = bytes_after(*input, input->length - stream->avail_in);
    output->length = output->capacity - stream->avail_out;
    return status_of(result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR,
                     result == Z_STREAM_END || (!decodes && order == CODER_FLUSH && stream->avail_out));
}

/* ISA-L writes gzip seven times as fast as zlib, and a tenth larger. */
struct quick_gzip {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL2_SMALL];
};

static bool is_quick_gzip(const struct coder *coder)
{
    return coder->coding == CODING_GZIP && coder->direction == CODER_ENCODES && !coder->is_thorough;
}

static void *open_quick_gzip(void)
{
    struct quick_gzip *state = malloc(sizeof *state);
    if (state) {
        isal_deflate_init(&state->stream);
        state->stream.gzip_flag = IGZIP_GZIP;
        state->stream.level = 2;
        state->stream.level_buf = state->tables;
        state->stream.level_buf_size = sizeof state->tables;
    }
    return state;
}

static enum coder_status step_quick_gzip(struct coder *coder, enum coder_order order, struct bytes *input,
                                         struct writer *output)
{
    struct isal_zstream *stream = &((struct quick_gzip *)coder->state)->stream;
    stream->next_in = (uint8_t *)input->data;
    stream->avail_in = (uint32_t)input->length;
    stream->next_out = output->data + output->length;
    stream->avail_out = (uint32_t)(output->capacity - output->length);
    stream->flush = order == CODER_FLUSH ? SYNC_FLUSH : NO_FLUSH;
    stream->end_of_stream = order == CODER_FINISH;
    int result = isal_deflate(stream);
    *input = bytes_after(*input, input->length - stream->avail_in);
    output->length = output->capacity - stream->avail_out;
    bool is_flushed = order == CODER_FLUSH && stream->avail_out;
    return status_of(result != COMP_OK, is_flushed || stream->internal_state.state == ZSTATE_END);
}

static void *open_brotli(const struct coder *coder)
{
    if (coder->direction == CODER_DECODES)
        return BrotliDecoderCreateInstance(NULL, NULL, NULL);
    BrotliEncoderState *state = BrotliEncoderCreateInstance(NULL, NULL, NULL);
    if (state) {
        BrotliEncoderSetParameter(state, BROTLI_PARAM_QUALITY, efforts[coder->is_thorough].brotli_quality);
        BrotliEncoderSetParameter(state, BROTLI_PARAM_LGWIN, efforts[coder->is_thorough].window_bits);
    }
    return state;
}

static enum coder_status step_brotli(struct coder *coder, enum coder_order order, struct bytes *input,
                                     struct writer *output)
{
    static const BrotliEncoderOperation operations[] = {
        [CODER_CONTINUE] = BROTLI_OPERATION_PROCESS,
        [CODER_FLUSH] = BROTLI_OPERATION_FLUSH,
        [CODER_FINISH] = BROTLI_OPERATION_FINISH,
    };
    void *state = coder->state;
    uint8_t *next = output->data + output->length;
    size_t room = output->capacity - output->length;
    enum coder_status status;
    if (coder->direction == CODER_DECODES) {
        BrotliDecoderResult result =
            BrotliDecoderDecompressStream(state, &input->length, &input->data, &room, &next, NULL);
        status = status_of(result == BROTLI_DECODER_RESULT_ERROR, result == BROTLI_DECODER_RESULT_SUCCESS);
    } else {
        bool is_good =
            BrotliEncoderCompressStream(state, operations[order], &input->length, &input->data, &room, &next, NULL);
        bool is_flushed = order == CODER_FLUSH && !BrotliEncoderHasMoreOutput(state);
        status = status_of(!is_good, is_flushed || BrotliEncoderIsFinished(state));
    }
    output->length = output->capacity - room;
    return status;
}

/* A server has one thread. With a new encoder each time, page faults were a third of the cost of 100 KB. */
static ZSTD_CCtx *spare_zstd_encoders[8];
static size_t spare_zstd_count;

static void close_zstd_encoder(ZSTD_CCtx *encoder, bool is_thorough)
{
    if (is_thorough || spare_zstd_count == COUNT_OF(spare_zstd_encoders)) {
        ZSTD_freeCCtx(encoder);
        return;
    }
    ZSTD_CCtx_reset(encoder, ZSTD_reset_session_only);
    spare_zstd_encoders[spare_zstd_count++] = encoder;
}

static void *open_zstd(const struct coder *coder)
{
    if (coder->direction == CODER_DECODES) {
        ZSTD_DCtx *decoder = ZSTD_createDCtx();
        if (decoder)
            ZSTD_DCtx_setParameter(decoder, ZSTD_d_windowLogMax, ZSTD_MAX_WINDOW_BITS);
        return decoder;
    }
    if (!coder->is_thorough && spare_zstd_count)
        return spare_zstd_encoders[--spare_zstd_count];
    ZSTD_CCtx *encoder = ZSTD_createCCtx();
    if (encoder) {
        const struct effort *effort = &efforts[coder->is_thorough];
        ZSTD_CCtx_setParameter(encoder, ZSTD_c_compressionLevel, effort->zstd_level);
        ZSTD_CCtx_setParameter(encoder, ZSTD_c_windowLog, effort->window_bits);
        /* Without the body's length, the tables would be sized for the level's own, far wider window. */
        ZSTD_CCtx_setParameter(encoder, ZSTD_c_hashLog, effort->window_bits - 1);
        ZSTD_CCtx_setParameter(encoder, ZSTD_c_chainLog, effort->window_bits - 2);
    }
    return encoder;
}

static enum coder_status step_zstd(struct coder *coder, enum coder_order order, struct bytes *input,
                                   struct writer *output)
{
    static const ZSTD_EndDirective directives[] = {
        [CODER_CONTINUE] = ZSTD_e_continue,
        [CODER_FLUSH] = ZSTD_e_flush,
        [CODER_FINISH] = ZSTD_e_end,
    };
    ZSTD_inBuffer in = {input->data, input->length, 0};
    ZSTD_outBuffer out = {output->data, output->capacity, output->length};
    bool decodes = coder->direction == CODER_DECODES;
    size_t left = decodes ? ZSTD_decompressStream(coder->state, &out, &in)
                          : ZSTD_compressStream2(coder->state, &out, &in, directives[order]);
    *input = bytes_after(*input, in.pos);
    output->length = out.pos;
    return status_of(ZSTD_isError(left), !left && (decodes || order != CODER_CONTINUE));
}

static void *open_state(const struct coder *coder, struct bytes input)
{
    if (is_quick_gzip(coder))
        return open_quick_gzip();
    if (coder->coding == CODING_BROTLI)
        return open_brotli(coder);
    return coder->coding == CODING_ZSTD ? open_zstd(coder) : open_zlib(coder, input);
}

static bool starts_another_member(const struct coder *coder, struct bytes input)
{
    return coder->coding == CODING_ZSTD || (coder->coding == CODING_GZIP && input.data[0] == GZIP_FIRST_BYTE);
}

enum coder_status coder_step(struct coder *coder, enum coder_order order, struct bytes *input, struct writer *output)
{
    bool decodes = coder->direction == CODER_DECODES;
    if (coder->has_ended && input->length && !starts_another_member(coder, *input))
        coder->skips_the_rest = true;
    if (coder->skips_the_rest)
        *input = BYTES("");
    if (decodes && !input->length && (coder->has_ended || !coder->state))
        return CODER_DONE;
    if (!coder->state && !(coder->state = open_state(coder, *input)))
        return CODER_FAILED;
    enum coder_status status;
    if (is_quick_gzip(coder))
        status = step_quick_gzip(coder, order, input, output);
    else if (coder->coding == CODING_BROTLI)
        status = step_brotli(coder, order, input, output);
    else if (coder->coding == CODING_ZSTD)
        status = step_zstd(coder, order, input, output);
    else
        status = step_zlib(coder, order, input, output);
    coder->has_ended = decodes && status == CODER_DONE;
    return status;
}

void coder_clear(struct coder *coder)
{
    void *state = coder->state;
    bool decodes = coder->direction == CODER_DECODES;
    coder->state = NULL;
    if (!state)
        return;
    if (is_quick_gzip(coder)) {
        free(state);
    } else if (coder->coding == CODING_BROTLI) {
        decodes ? BrotliDecoderDestroyInstance(state) : BrotliEncoderDestroyInstance(state);
    } else if (coder->coding == CODING_ZSTD && decodes) {
        ZSTD_freeDCtx(state);
    } else if (coder->coding == CODING_ZSTD) {
        close_zstd_encoder(state, coder->is_thorough);
    } else {
        decodes ? inflateEnd(state) : deflateEnd(state);
        free(state);
    }
}
