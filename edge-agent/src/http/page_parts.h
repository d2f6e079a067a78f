/* What all of the edge's own pages have in common. */
#pragma once

#include "base/writer.h"
#include "http/message.h"

/* The content of their one style element. */
extern const char page_style[];

/* Everything before the title. */
void page_write_start(struct writer *page);

/* The footer, with the host and the ray. */
void page_write_end(struct writer *page, const struct http_request *request);
