/* zlib, ISA-L, Brotli and Zstandard behind one face, in both directions. */
#pragma once

#include "base/writer.h"
#include "http/body/coding.h"

enum coder_direction {
    CODER_DECODES,
    CODER_ENCODES,
};

/* What an encoder is to do once it has taken its input. Repeat a flush or a finish, with no new input, until done. */
enum coder_order {
    CODER_CONTINUE,
    CODER_FLUSH,
    CODER_FINISH,
};

enum coder_status {
    CODER_MORE,
    CODER_DONE, /* An encoder has carried out its order, or a decoder is at a place where its stream may end. */
    CODER_FAILED,
};

/* Set the first three and zero the rest. The library's state is made by the first step. */
struct coder {
    enum content_coding coding;
    enum coder_direction direction;
    bool is_thorough; /* For an encoder whose output is kept: a tenth smaller, for several times the work. */
    void *state;
    bool has_ended;      /* A decoder's stream, or its latest member. */
    bool skips_the_rest; /* What follows the stream is not of it. Browsers ignore that too. */
};

/* Takes from `input` and appends to `output`, which must have room, until either runs out. */
enum coder_status coder_step(struct coder *coder, enum coder_order order, struct bytes *input, struct writer *output);
void coder_clear(struct coder *coder);
