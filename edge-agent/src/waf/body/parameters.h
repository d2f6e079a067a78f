/* The parameters of Content-Type and Content-Disposition. */
#pragma once

#include "waf/body/parser.h"

struct parameter {
    struct bytes name;
    struct bytes value; /* Without its quotes and escapes. */
};

enum parameter_outcome {
    PARAMETER_READ,
    PARAMETER_NONE_LEFT,
    PARAMETER_MALFORMED,
};

/* Takes `; name=value` from the front of `rest`. */
enum parameter_outcome take_parameter(struct body_parser *parser, struct bytes *rest, struct parameter *parameter);

/* Takes spaces and tabs from the front. */
void skip_blanks(struct bytes *rest);
