/* Signed links: a message, a separator, ten digits of time, a hyphen, and the HMAC-SHA256 of the message and the time.
 */
#pragma once

#include "rules/facts.h"

struct timed_hmac {
    struct bytes key;
    int64_t lifetime;
    int64_t now;
    size_t separator_length;
    bool is_url_safe; /* The HMAC is in unpadded URL-safe Base64, and not in percent-encoded plain Base64. */
};

bool timed_hmac_is_valid(struct rule_facts *facts, struct bytes link, struct timed_hmac terms);
