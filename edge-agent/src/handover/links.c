#include "handover/links.h"

#include "base/log.h"
#include "handover/channel.h"
#include "handover/estate.h"
#include "packet/interfaces.h"

#include <net/if.h>
#include <stdio.h>

#define LABEL "xdp %u"

bool links_send(const struct packet_path *path, int channel)
{
    for (size_t place = 0; place < path->config->interface_count; place++) {
        struct interface_state state = path->states[place];
        struct handover_message item = {.kind = HANDOVER_ITEM, .note = (uint32_t)state.error << 8 | state.mode};
        snprintf(item.text, sizeof item.text, LABEL, path->indexes[place]);
        if (path->links[place] >= 0 && !channel_send(channel, &item, path->links[place]))
            return false;
    }
    return true;
}

bool links_claim(struct packet_path *path)
{
    for (size_t place = 0; place < path->config->interface_count; place++) {
        const char *name = path->config->interfaces[place];
        unsigned index = if_nametoindex(name);
        char label[32];
        snprintf(label, sizeof label, LABEL, index);
        uint32_t note;
        if ((path->links[place] = estate_claim(label, &note)) < 0)
            continue;
        if (!path->object) {
            char text[INTERFACE_REASON_SIZE];
            struct interface_state state = {XDP_OFF, OBSTACLE_LOADING, (uint16_t)path->load_error};
            log_error("cannot take over XDP on %s: %s", name, interface_reason(state, text));
            return false;
        }
        uint8_t mode = (uint8_t)note;
        path->indexes[place] = index;
        path->inherited[place] = (struct interface_state){mode, mode == XDP_NATIVE ? OBSTACLE_NONE : OBSTACLE_ATTACHING,
                                                          (uint16_t)(note >> 8)};
    }
    return true;
}
