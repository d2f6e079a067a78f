/* What the control plane answers: an HTTP response with the API's envelope. */
#pragma once

#include "waf/body/body.h"

struct join_answer {
    struct arena arena;
    unsigned status;
    struct parsed_body body; /* Without items unless it is JSON. */
};

enum answer_progress {
    ANSWER_WHOLE,
    ANSWER_PARTIAL,
    ANSWER_MALFORMED,
};

/* `received` is all that has come so far, and `has_ended` that no more will. Clear the answer, whatever the outcome. */
enum answer_progress join_answer_parse(struct bytes received, bool has_ended, struct join_answer *answer);
void join_answer_clear(struct join_answer *answer);

/*
 * The value at a path such as "result.name" or "errors.array_0.message", or "". It lasts as long as the answer.
 * Control characters other than the line feed become '?', since it may be printed.
 */
const char *join_answer_text(struct join_answer *answer, const char *path);
