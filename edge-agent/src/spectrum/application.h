/* What the store says of a port: whose it is, and whether a client may use it. */
#pragma once

#include "base/arena.h"
#include "proto/spectrum.pb-c.h"
#include "rules/geo.h"
#include "store/ports.h"

/* It points into an arena, and not into the store. */
struct application {
    uint8_t zone_id[STORE_ID_SIZE];
    uint8_t organization_id[STORE_ID_SIZE];
    const Selvedge__SpectrumPort *port;
    uint32_t udp_reply_factor;
};

/* Each fails unless the zone has the port and is served, and its organization is allotted the port. */
bool application_find(const struct store_view *view, struct port_key port, struct arena *arena,
                      struct application *application);
bool application_find_in_zone(const struct store_view *view, const uint8_t *zone_id, struct port_key port,
                              struct arena *arena, struct application *application);

/* `geo` may be NULL. */
bool application_admits(const struct application *application, const struct store_view *view, struct geo *geo,
                        const struct ip_address *client, struct arena *arena);

/* Its host name lies in the application. */
struct store_origin application_origin(const struct application *application, size_t index);
