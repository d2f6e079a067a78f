/* What the extension in a request's path says: whether it is cached by default, and what content to expect. */
#pragma once

#include "base/bytes.h"

bool target_is_static(struct bytes target);

/* Whether a static target got a kind of content that its extension rules out, as a page at /account/x.css. */
bool target_contradicts_type(struct bytes target, struct bytes content_type);

/* HTML or JSON, which is what an application answers when it ignores the end of a path. */
bool type_is_dynamic(struct bytes content_type);
