/* Session tickets, under the keys that every core of every edge has. No server remembers a session. */
#pragma once

#include "tls/policy.h"

bool tickets_enable(SSL_CTX *context);

/* A session then resumes only under the same name, in the same zone, and while the zone's policy is unchanged. */
bool tickets_confine(SSL *tls, const struct tls_policy *policy, struct bytes host);
