/* What the edge demands of each kind of entry, so that the servers can rely on what they find in the store. */
#pragma once

#include "control/problem.h"

bool validate_platform(const Selvedge__Platform *platform, struct problem *problem);
bool validate_organization(const Selvedge__Organization *organization, struct problem *problem);
bool validate_zone(const Selvedge__Zone *zone, struct problem *problem);
bool validate_origin(const Selvedge__Origin *origin, struct problem *problem);
bool validate_name(const Selvedge__Name *name, bool is_apex, struct problem *problem);
bool validate_privacy(const Selvedge__Privacy *privacy, struct problem *problem);

/* Printable ASCII that makes a domain name, without the final dot. */
bool is_hostname(const char *text);
