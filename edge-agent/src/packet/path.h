/*
 * The XDP program and its maps. The supervisor loads and attaches it, by links that go when the edge does. Nothing here
 * fails for want of privilege or kernel support: the edge then says why, and serves from sockets.
 */
#pragma once

#include "base/loop.h"
#include "process/config.h"

enum {
    PACKET_RUN_SIZE = 16
};

enum xdp_mode {
    XDP_OFF,
    XDP_NATIVE,
    XDP_GENERIC,
};

/* What kept an interface from native mode. */
enum xdp_obstacle {
    OBSTACLE_NONE,
    OBSTACLE_LOADING,
    OBSTACLE_MISSING,
    OBSTACLE_NOT_ETHERNET,
    OBSTACLE_ATTACHING,
};

/* One word, which the supervisor writes and control reads. */
struct interface_state {
    _Alignas(4) uint8_t mode;
    uint8_t obstacle;
    uint16_t error;
};

struct packet_path {
    const struct config *config;
    uint8_t run[PACKET_RUN_SIZE];
    struct bpf_object *object; /* NULL without XDP. */
    int load_error;
    size_t cpu_count;                       /* How many values a per-CPU map has for each key. */
    _Atomic struct interface_state *states; /* Shared, one for each interface. */
    unsigned indexes[MAX_INTERFACES];       /* Of the interfaces as last seen. */
    int links[MAX_INTERFACES];
    struct interface_state inherited[MAX_INTERFACES]; /* Of a link that still has the predecessor's program. */
    struct watch changes;                             /* To the machine's interfaces and addresses. */
};

/* Loads the program, if there are interfaces for it. Logs why it fails. */
bool packet_path_open(struct packet_path *path, const struct config *config);

/* Attaches it, and from then on follows the interfaces and addresses as they come and go. */
void packet_path_attach(struct packet_path *path, struct loop *loop);

/* Lets go of the interfaces. A link that a successor holds stays. */
void packet_path_detach(struct packet_path *path, struct loop *loop);

/* In a child. Memory from packet_map_memory stays, for its owner to unmap. */
void packet_path_leave(struct packet_path *path, bool keeps_maps);

/* A map's descriptor. -1 without XDP. */
int packet_map(const struct packet_path *path, const char *name);

/* A BPF_F_MMAPABLE array's memory, or without XDP as much zeroed memory. Forks share it. NULL with errno set. */
void *packet_map_memory(const struct packet_path *path, const char *name, size_t size);
