/* The names that partial zones point their CNAMEs at: HOST.cdn.PLATFORM has the addresses of HOST. */
#pragma once

#include "store/lookup.h"

/*
 * If `path`, which lies in `zone`, is the target for a host of a served zone, makes `match`
 * what that host has for an address query. None of its other records show. Otherwise leaves `match` alone.
 */
void dns_match_target(const struct store_view *view, const struct store_zone *zone, struct bytes path, uint16_t type,
                      struct store_match *match);

/* For such a name: finds its host's zone, and makes `path` the host's. Fails for any other. */
bool dns_find_home(const struct store_view *view, const struct store_zone *zone, struct bytes *path,
                   struct store_zone *home);
