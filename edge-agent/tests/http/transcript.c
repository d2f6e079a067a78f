#include "transcript.h"

#include <stdlib.h>

struct reading {
    struct h1_parser parser;
    struct arena arena;
    const struct http_request *answered;
    struct transcript transcript;
};

static enum h1_status read_head(struct reading *reading, struct bytes *input)
{
    struct transcript *transcript = &reading->transcript;
    struct http_request request = {0};
    struct http_response response;
    enum h1_status status =
        reading->answered ? h1_read_response(&reading->parser, input, &reading->arena, reading->answered, &response)
                          : h1_read_request(&reading->parser, input, &reading->arena, &request);
    if (status != H1_DONE)
        return status;
    transcript->keeps_alive = reading->parser.keeps_alive;
    if (reading->answered) {
        transcript->framing = h1_response_framing(&response, false);
        h1_write_response(&transcript->head, &response, transcript->framing, H1_STAYS_OPEN);
    } else {
        transcript->framing = h1_request_framing(&request);
        h1_write_request(&transcript->head, &request);
    }
    if (transcript->head.overflowed)
        abort();
    return status;
}

/* Each call gets memory of its own and of the exact size, so that the sanitizer sees any stale or stray pointer. */
static void offer(struct reading *reading, struct bytes available)
{
    struct transcript *transcript = &reading->transcript;
    uint8_t *copy = malloc(available.length ? available.length : 1);
    memcpy(copy, available.data, available.length);
    struct bytes input = bytes_of(copy, available.length);
    if (!transcript->head.length)
        transcript->status = read_head(reading, &input);
    if (transcript->head.length) {
        struct bytes payload;
        transcript->status = h1_read_body(&reading->parser, &input, &payload);
        write_bytes(&transcript->body, payload);
    }
    transcript->taken += available.length - input.length;
    free(copy);
}

struct transcript transcribe(struct bytes input, const struct http_request *request, struct delivery delivery)
{
    struct reading reading = {
        .arena = arena_with_limit(1 << 20),
        .answered = request,
        .transcript.head = writer_on(malloc(H1_MAX_WRITTEN_HEAD), H1_MAX_WRITTEN_HEAD),
        .transcript.body = writer_on(malloc(input.length + 1), input.length),
    };
    struct transcript *transcript = &reading.transcript;
    size_t arrived = 0;
    size_t more = delivery.first;
    do {
        arrived += more < input.length - arrived ? more : input.length - arrived;
        more = delivery.step;
        offer(&reading, bytes_after(bytes_of(input.data, arrived), transcript->taken));
    } while (transcript->status == H1_MORE && arrived < input.length);
    transcript->failure = reading.parser.failure;
    arena_clear(&reading.arena);
    return *transcript;
}

void transcript_free(struct transcript *transcript)
{
    free(transcript->head.data);
    free(transcript->body.data);
}

bool transcripts_agree(const struct transcript *a, const struct transcript *b)
{
    if (a->status != b->status || a->failure != b->failure)
        return false;
    return a->status == H1_FAILED || (a->taken == b->taken && a->keeps_alive == b->keeps_alive &&
                                      bytes_equal(writer_bytes(&a->head), writer_bytes(&b->head)) &&
                                      bytes_equal(writer_bytes(&a->body), writer_bytes(&b->body)));
}
