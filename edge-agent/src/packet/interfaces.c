#include "packet/interfaces.h"

#include "base/log.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/if_link.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const char *cause_of(struct interface_state state)
{
    if (state.obstacle == OBSTACLE_MISSING)
        return "there is no such interface";
    if (state.obstacle == OBSTACLE_NOT_ETHERNET)
        return "it is not an Ethernet interface";
    if (state.error == EPERM)
        return "the edge needs to start as root, or with CAP_BPF, CAP_PERFMON and CAP_NET_ADMIN";
    if (state.obstacle == OBSTACLE_LOADING)
        return "the kernel does not take the program, which needs Linux 6.1 with BPF";
    if (state.error == EBUSY || state.error == EEXIST)
        return "it has another XDP program";
    if (state.mode == XDP_OFF)
        return "the kernel does not attach the program";
    return state.error == EOPNOTSUPP ? "its driver has no native XDP, or not as it is set up"
                                     : "its driver refuses native XDP, as for too large an MTU or too many queues";
}

const char *interface_reason(struct interface_state state, char text[static INTERFACE_REASON_SIZE])
{
    if (state.obstacle == OBSTACLE_NONE)
        return "";
    if (!state.error)
        return cause_of(state);
    snprintf(text, INTERFACE_REASON_SIZE, "%s (%s)", cause_of(state), strerror(state.error));
    return text;
}

static void announce(struct packet_path *path, size_t place, struct interface_state state)
{
    path->states[place] = state;
    const char *name = path->config->interfaces[place];
    char text[INTERFACE_REASON_SIZE];
    if (state.mode == XDP_NATIVE)
        log_info("XDP runs on %s in native mode", name);
    else if (state.mode == XDP_GENERIC)
        log_warning("XDP runs on %s in the slower generic mode: %s", name, interface_reason(state, text));
    else
        log_warning("XDP is off on %s, so sockets answer and nothing is filtered: %s", name,
                    interface_reason(state, text));
}

static int program_of(const struct packet_path *path)
{
    return bpf_program__fd(bpf_object__find_program_by_name(path->object, "selvedge"));
}

static int link_program(const struct packet_path *path, unsigned index, uint32_t mode)
{
    struct bpf_link_create_opts options = {.sz = sizeof options, .flags = mode};
    return bpf_link_create(program_of(path), (int)index, BPF_XDP, &options);
}

/* The answer is all zero if there is no such interface. */
static struct ifreq ask_about(const struct packet_path *path, size_t place, unsigned long question)
{
    struct ifreq request = {0};
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", path->config->interfaces[place]);
    return ioctl(path->changes.fd, question, &request) == 0 ? request : (struct ifreq){0};
}

static struct interface_state attach(struct packet_path *path, size_t place)
{
    unsigned index = path->indexes[place];
    if (!index)
        return (struct interface_state){XDP_OFF, OBSTACLE_MISSING, 0};
    if (ask_about(path, place, SIOCGIFHWADDR).ifr_hwaddr.sa_family != ARPHRD_ETHER)
        return (struct interface_state){XDP_OFF, OBSTACLE_NOT_ETHERNET, 0};
    int native = path->links[place] = link_program(path, index, XDP_FLAGS_DRV_MODE);
    if (native >= 0)
        return (struct interface_state){XDP_NATIVE, OBSTACLE_NONE, 0};
    int generic = path->links[place] = link_program(path, index, XDP_FLAGS_SKB_MODE);
    if (generic >= 0)
        return (struct interface_state){XDP_GENERIC, OBSTACLE_ATTACHING, (uint16_t)-native};
    return (struct interface_state){XDP_OFF, OBSTACLE_ATTACHING, (uint16_t)-generic};
}

static bool was_ever_tried(struct interface_state state)
{
    return state.mode != XDP_OFF || state.obstacle != OBSTACLE_NONE;
}

static void note_smallest_mtu(const struct packet_path *path)
{
    uint32_t smallest = UINT32_MAX;
    for (size_t place = 0; place < path->config->interface_count; place++) {
        uint32_t mtu = (uint32_t)ask_about(path, place, SIOCGIFMTU).ifr_mtu;
        if (mtu && mtu < smallest)
            smallest = mtu;
    }
    if (bpf_map_update_elem(packet_map(path, "smallest_mtu"), &(uint32_t){0}, &smallest, BPF_ANY) != 0)
        log_error("cannot tell XDP the interfaces' MTU: %s", strerror(errno));
}

void interfaces_refresh(struct packet_path *path)
{
    note_smallest_mtu(path);
    for (size_t place = 0; place < path->config->interface_count; place++) {
        unsigned index = (unsigned)ask_about(path, place, SIOCGIFINDEX).ifr_ifindex;
        if (index == path->indexes[place] && was_ever_tried(path->states[place]))
            continue;
        /* Only an inherited link is there before the first try. */
        if (index == path->indexes[place] && path->links[place] >= 0 &&
            bpf_link_update(path->links[place], program_of(path), NULL) == 0) {
            announce(path, place, path->inherited[place]);
            continue;
        }
        if (path->links[place] >= 0)
            close(path->links[place]);
        path->links[place] = -1;
        path->indexes[place] = index;
        announce(path, place, attach(path, place));
    }
}

void interfaces_give_up(struct packet_path *path)
{
    for (size_t place = 0; place < path->config->interface_count; place++)
        announce(path, place, (struct interface_state){XDP_OFF, OBSTACLE_LOADING, (uint16_t)path->load_error});
}
