/* The exporter's HTTP, without its socket: one request, one response, and the connection's end. */
#pragma once

#include "base/writer.h"

enum {
    SCRAPE_MAX_HEAD = 8192,
    SCRAPE_MAX_RESPONSE = 32768,
};

/* `input` is all that has come so far. False, and writes nothing, while more of the head is to come. */
bool scrape_respond(struct bytes input, const char *edge_name, struct writer *response);
