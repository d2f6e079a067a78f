/* What challenges read from the store. */
#pragma once

#include "store/lookup.h"
#include "store/tls.h"

/* All zero if there is none. */
static inline struct store_message store_read_challenge_keys(const struct store_view *view)
{
    struct bytes value;
    if (!store_find_entry(view, platform_scope_id, KIND_CHALLENGE_KEYS, BYTES(""), &value))
        return (struct store_message){0};
    return (struct store_message){entry_body(value), entry_hash(value)};
}

/* The end of `host` that is the zone's name. */
static inline struct bytes store_read_zone_name(const struct store_view *view, const uint8_t *zone_id,
                                                struct bytes host)
{
    size_t path_length = decode_zone(zone_id, store_read_section(view, zone_id, KIND_ZONE)).apex.length;
    return path_length && path_length <= host.length ? bytes_after(host, host.length + 1 - path_length) : host;
}
