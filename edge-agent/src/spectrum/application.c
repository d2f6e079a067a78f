#include "spectrum/application.h"

#include "base/unpack.h"
#include "firewall/access.h"
#include "store/lookup.h"
#include "store/switches.h"

enum {
    ALLOTMENTS_ROOM = 256 * 1024
};

static const void *read_message(const ProtobufCMessageDescriptor *descriptor, struct bytes body, struct arena *arena)
{
    bool lacked_room;
    return unpack(descriptor, body, arena, &lacked_room);
}

/* It is 0 if the port is not allotted. The room is its own, so that a port's former holders use up none of another's.
 */
static uint32_t find_reply_factor(const struct store_view *view, const uint8_t *organization_id, uint16_t port)
{
    struct arena arena = arena_with_limit(ALLOTMENTS_ROOM);
    struct bytes body = store_read_section(view, organization_id, KIND_SPECTRUM_ALLOTMENTS);
    const Selvedge__SpectrumAllotments *all = read_message(&selvedge__spectrum_allotments__descriptor, body, &arena);
    uint32_t factor = 0;
    for (size_t i = 0; all && !factor && i < all->n_allotments; i++)
        if (all->allotments[i]->first_port <= port && port <= all->allotments[i]->last_port)
            factor = all->allotments[i]->udp_reply_factor;
    arena_clear(&arena);
    return factor;
}

bool application_find_in_zone(const struct store_view *view, const uint8_t *zone_id, struct port_key port,
                              struct arena *arena, struct application *application)
{
    struct store_zone zone = decode_zone(zone_id, store_read_section(view, zone_id, KIND_ZONE));
    struct bytes value;
    if (switched_off(view) & MODULE(SPECTRUM) || !zone.served || zone.organization_id.length != STORE_ID_SIZE ||
        !store_find_entry(view, zone_id, KIND_SPECTRUM_PORT, bytes_of(port.bytes, PORT_KEY_SIZE), &value))
        return false;
    uint32_t reply_factor = find_reply_factor(view, zone.organization_id.data, load_u16(port.bytes + 1));
    if (!reply_factor)
        return false;
    *application = (struct application){
        .port = read_message(&selvedge__spectrum_port__descriptor, entry_body(value), arena),
        .udp_reply_factor = reply_factor,
    };
    memcpy(application->zone_id, zone_id, STORE_ID_SIZE);
    memcpy(application->organization_id, zone.organization_id.data, STORE_ID_SIZE);
    return application->port && application->port->n_origins && application->port->application_id.len == STORE_ID_SIZE;
}

bool application_find(const struct store_view *view, struct port_key port, struct arena *arena,
                      struct application *application)
{
    for (const uint8_t *id = store_first_port_claimant(view, port); id; id = store_next_port_claimant(view, port))
        if (application_find_in_zone(view, id, port, arena, application))
            return true;
    return false;
}

bool application_admits(const struct application *application, const struct store_view *view, struct geo *geo,
                        const struct ip_address *client, struct arena *arena)
{
    if (!application->port->heeds_access_rules)
        return true;
    const uint8_t *scopes[] = {application->organization_id, application->zone_id};
    struct access_targets targets = access_targets_of(client, geo_find(geo, client));
    bool is_blocked = false;
    for (size_t i = 0; i < targets.count; i++) {
        for (size_t scope = 0; scope < COUNT_OF(scopes); scope++) {
            struct bytes value;
            if (!store_find_entry(view, scopes[scope], KIND_ACCESS_RULE, access_target(&targets, i), &value))
                continue;
            const Selvedge__AccessRule *rule =
                read_message(&selvedge__access_rule__descriptor, entry_body(value), arena);
            if (rule && rule->action == SELVEDGE__ACTION__ALLOW)
                return true;
            is_blocked |= !rule || rule->action == SELVEDGE__ACTION__BLOCK;
        }
    }
    return !is_blocked;
}

struct store_origin application_origin(const struct application *application, size_t index)
{
    const Selvedge__Origin *message = application->port->origins[index];
    struct store_origin origin = {.hostname = BYTES(""), .port = (uint16_t)message->port};
    if (message->target_case == SELVEDGE__ORIGIN__TARGET_HOSTNAME)
        origin.hostname = bytes_of_text(message->hostname);
    else
        ip_address_from_bytes(bytes_of_field(message->address), &origin.address);
    return origin;
}
