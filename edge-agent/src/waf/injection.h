/* libinjection's verdicts, with a guard on what they cost. If work runs out, nothing is found. */
#pragma once

#include "waf/work.h"

bool is_sql_injection(struct bytes text, struct work *work);
bool is_cross_site_scripting(struct bytes text, struct work *work);

/* libinjection's own, which Debian builds into libmodsecurity but gives no header for. */
int libinjection_sqli(const char *text, size_t length, char fingerprint[8]);
int libinjection_xss(const char *text, size_t length);
