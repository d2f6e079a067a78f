/*
 * Takes a query or a request's body apart, as the application behind the edge would. Time and memory grow no faster
 * than the input. The items point into the input or into the arena.
 */
#pragma once

#include "base/arena.h"

enum {
    BODY_MAX_DEPTH = 512 /* Of JSON and XML. */
};

enum body_format {
    BODY_OPAQUE,
    BODY_FORM, /* A query is one too. */
    BODY_MULTIPART,
    BODY_JSON,
    BODY_XML,
};

enum body_item_kind {
    ITEM_ARGUMENT,      /* Decoded. JSON's are named as ModSecurity names them: `json.order.notes.array_0`. */
    ITEM_FILE,          /* The name is the form field's, and the value is the file's name. */
    ITEM_PART_HEADER,   /* The name is the form field's, and the value is the whole line. */
    ITEM_XML_TEXT,      /* At most one, without a name: all the document's text, joined. */
    ITEM_XML_ATTRIBUTE, /* Namespace declarations are not among them. */
};

struct body_item {
    enum body_item_kind kind;
    struct bytes name;
    struct bytes value;
};

struct parsed_body {
    struct body_item *items; /* In the input's order. */
    size_t count;
    size_t capacity;
    size_t file_bytes; /* Of all files' contents, as far as they were seen. */
    /*
     * Why the body is not what its type says, or could be read in two ways. NULL if it is sound. What could not be
     * taken apart is then the last item, as an argument without a name.
     */
    const char *fault;
    bool lacked_room; /* The arena ran out, so items are missing. */
};

struct body_input {
    enum body_format format;
    struct bytes content_type; /* The header's value. Only multipart needs it. */
    struct bytes data;
    bool is_cut; /* More follows. Ending early is then no fault, and the last value is given as far as it goes. */
};

/* By the media type, whatever its case and parameters. Any that ends in `json` or `xml` counts as such. */
enum body_format body_format_of(struct bytes content_type);

struct parsed_body body_parse(struct body_input input, struct arena *arena);
