#include "expect.h"

enum {
    MOST_SPLITS = 300
};

static void expect_text(const char *input, struct bytes got, const char *wanted)
{
    if (!bytes_equal(got, bytes_of_text(wanted ? wanted : "")))
        fail_msg("%.200s\ngave\n%.*s\nand not\n%s", input, (int)got.length, (const char *)got.data, wanted);
}

static void expect_same(const struct expectation *expectation, const struct transcript *whole, struct delivery delivery)
{
    struct transcript split = transcribe(bytes_of_text(expectation->input), expectation->answering, delivery);
    if (!transcripts_agree(whole, &split))
        fail_msg("%.200s\nreads differently as %zu bytes, then %zu", expectation->input, delivery.first, delivery.step);
    transcript_free(&split);
}

void expect(struct expectation expectation)
{
    struct bytes input = bytes_of_text(expectation.input);
    struct transcript whole = transcribe(input, expectation.answering, at_once);
    if (whole.failure != expectation.failure)
        fail_msg("%.200s\ngave failure %d and not %d", expectation.input, whole.failure, expectation.failure);
    if (!expectation.failure) {
        assert_int_equal(whole.status, expectation.is_incomplete ? H1_MORE : H1_DONE);
        if (whole.keeps_alive == expectation.closes)
            fail_msg("%.200s\nshould %s the connection", expectation.input, expectation.closes ? "close" : "keep");
        if (expectation.head)
            expect_text(expectation.input, writer_bytes(&whole.head), expectation.head);
        expect_text(expectation.input, writer_bytes(&whole.body), expectation.body);
        expect_text(expectation.input, bytes_after(input, whole.taken), expectation.rest);
    }
    /* The few inputs that test a size limit are sampled. */
    size_t stride = 1 + input.length / MOST_SPLITS;
    for (size_t first = 0; first < input.length; first += stride)
        expect_same(&expectation, &whole, (struct delivery){first, SIZE_MAX});
    expect_same(&expectation, &whole, (struct delivery){1, stride});
    transcript_free(&whole);
}

const char *repeated(const char *start, const char *filler, size_t count, const char *end)
{
    static char text[4 * HTTP_MAX_HEAD];
    struct writer writer = writer_on(text, sizeof text);
    write_text(&writer, start);
    for (size_t i = 0; i < count; i++)
        write_text(&writer, filler);
    write_text(&writer, end);
    write_u8(&writer, 0);
    assert_false(writer.overflowed);
    return text;
}
