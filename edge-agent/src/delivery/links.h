/*
 * Turns a page's http:// links into https:// ones, as it arrives in pieces. The result does not depend on where they
 * are cut. Only addresses in attributes and styles change, never text, comments or scripts.
 */
#pragma once

#include "apps/tokenizer.h"
#include "base/writer.h"

enum {
    LINK_HOLD_BACK = sizeof "http://" + 253 + sizeof ".:65535"
};

/* What `length` bytes may become, with what was held back before them. */
#define LINKS_MOST_OUTPUT(length) (2 * ((size_t)(length) + LINK_HOLD_BACK))

struct link_terms {
    /* The host is spelled as in the page, without a final dot. */
    bool (*serves_https)(void *context, struct bytes host);
    void *context;
    /* Where the edges listen, or 0 for the usual ones. A link to any other port but 80 stays. */
    uint32_t http_port;
    uint32_t https_port;
};

enum link_place {
    LINKS_NOWHERE,
    LINKS_AT_START,
    LINKS_IN_LIST,
    LINKS_IN_STYLE,
};

/* Set `terms` and zero the rest. */
struct link_upgrader {
    struct link_terms terms;
    struct html_tokenizer tokenizer;
    enum link_place place;
    uint64_t recent; /* The last characters there, but for spaces and quotes. */
    bool has_attribute_ended;
    uint8_t attribute_length;
    uint8_t attribute[12]; /* In lower case. A longer one is cut here, and is then none that matters. */
    size_t held_length;
    uint8_t held[LINK_HOLD_BACK]; /* What may be a link's scheme and authority. */
};

/* `out` must have room for LINKS_MOST_OUTPUT. */
void links_feed(struct link_upgrader *upgrader, struct bytes piece, struct writer *out);
void links_end(struct link_upgrader *upgrader, struct writer *out);
