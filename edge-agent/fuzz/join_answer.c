/* Whatever a server answers to `join`, raw or as the body of a sound response, only printable text comes of it. */
#include "base/writer.h"
#include "join/answer.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static enum answer_progress read_answer(struct bytes received, bool has_ended)
{
    struct join_answer answer;
    enum answer_progress progress = join_answer_parse(received, has_ended, &answer);
    if (has_ended && progress == ANSWER_PARTIAL)
        abort();
    for (const char *at = join_answer_text(&answer, "a"); *at; at++)
        if ((uint8_t)*at < ' ' && *at != '\n')
            abort();
    join_answer_clear(&answer);
    return progress;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const heads[] = {"", "HTTP/1.1 200 OK\r\n", "HTTP/1.1 200 OK\r\n\r\n{\"a\":\""};
    static uint8_t buffer[8 << 10];
    for (size_t i = 0; i < COUNT_OF(heads); i++) {
        struct writer received = writer_on(buffer, sizeof buffer);
        write_text(&received, heads[i]);
        write_bytes(&received, bytes_up_to(bytes_of(data, size), sizeof buffer / 2));
        write_text(&received, "\"}");
        read_answer(writer_bytes(&received), false);
        /* The last head announces a body that ends with the connection, so any such response is whole. */
        if (read_answer(writer_bytes(&received), true) != ANSWER_WHOLE && i == COUNT_OF(heads) - 1)
            abort();
    }
    return 0;
}
