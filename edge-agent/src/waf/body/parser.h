/* What the parsers of the formats share. */
#pragma once

#include "waf/body/body.h"

struct body_parser {
    struct body_input input;
    struct arena *arena;
    struct parsed_body parsed;
};

void parse_form(struct body_parser *parser);
void parse_multipart(struct body_parser *parser);
void parse_json(struct body_parser *parser);
void parse_xml(struct body_parser *parser);

/* These two note it if the arena runs out. */
void *parser_allocate(struct body_parser *parser, size_t size);
bool parser_add(struct body_parser *parser, enum body_item_kind kind, struct bytes name, struct bytes value);

/* Notes the fault, and adds `rest` as the last item. Always false. */
bool parser_fail(struct body_parser *parser, const char *fault, struct bytes rest);

/* Undoes percent-encoding, and leaves a `%` alone that starts none. Gives `text` itself if nothing changes. */
struct bytes parser_percent_decode(struct body_parser *parser, struct bytes text, bool is_plus_space);
