/* Where an address is and whose network it is in, by the operator's files in MaxMind's format. */
#pragma once

#include "base/address.h"

enum {
    GEO_MAX_FILES = 4,
    GEO_REASON_SIZE = 512,
};

/* Codes are two capitals. What is not known is zero. */
struct geo_place {
    char country[2];
    char continent[2];
    uint32_t as_number;
};

/*
 * Copies the files to memory that forked processes share, so that it does no harm to overwrite them. Call it before the
 * sandbox. NULL with a reason that names the file.
 */
struct geo *geo_open(const char *const *paths, size_t count, char reason[static GEO_REASON_SIZE]);

/* These take NULL. Each part of a place comes from the first file that knows it. */
void geo_close(struct geo *geo);
struct geo_place geo_find(struct geo *geo, const struct ip_address *address);
bool geo_knows_countries(const struct geo *geo);
bool geo_knows_as_numbers(const struct geo *geo);
