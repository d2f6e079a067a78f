#include "packet/path.h"

#include "base/log.h"
#include "hot/table.h"
#include "packet/interfaces.h"
#include "packet/listeners.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/rtnetlink.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

extern const char xdp_object[];
extern const unsigned long xdp_object_size;

static void *share(int map, size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | (map < 0 ? MAP_ANONYMOUS : 0), map, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

/* Returns an error's number, or 0. */
static int load_program(struct packet_path *path)
{
    if (!getenv("SELVEDGE_EXPLAIN_BPF"))
        libbpf_set_print(NULL);
    int cpu_count = libbpf_num_possible_cpus();
    if (cpu_count < 0)
        return -cpu_count;
    path->cpu_count = (size_t)cpu_count;
    struct bpf_object *object = bpf_object__open_mem(xdp_object, xdp_object_size, NULL);
    if (!object)
        return errno;
    hot_table_size_maps(object, path->config->hot_answers);
    int error = -bpf_object__load(object);
    if (error)
        bpf_object__close(object);
    else
        path->object = object;
    return error;
}

bool packet_path_open(struct packet_path *path, const struct config *config)
{
    *path = (struct packet_path){.config = config, .changes.fd = -1};
    for (size_t i = 0; i < MAX_INTERFACES; i++)
        path->links[i] = -1;
    if (getrandom(path->run, sizeof path->run, 0) != sizeof path->run ||
        !(path->states = share(-1, MAX_INTERFACES * sizeof *path->states))) {
        log_error("cannot prepare the packet path: %s", strerror(errno));
        return false;
    }
    if (config->interface_count)
        path->load_error = load_program(path);
    return true;
}

/* The notices are not parsed: looking afresh is also right when some were lost. */
static void on_changes(struct watch *watch, uint32_t events)
{
    (void)events;
    struct packet_path *path = CONTAINER_OF(watch, struct packet_path, changes);
    for (char notice; recv(watch->fd, &notice, sizeof notice, 0) >= 0 || errno == ENOBUFS;)
        continue;
    listeners_refresh(packet_map(path, "listeners"), path->config);
    interfaces_refresh(path);
}

void packet_path_attach(struct packet_path *path, struct loop *loop)
{
    if (!path->object) {
        interfaces_give_up(path);
        return;
    }
    struct sockaddr_nl subjects = {.nl_family = AF_NETLINK,
                                   .nl_groups = RTMGRP_LINK | RTMGRP_IPV4_IFADDR | RTMGRP_IPV6_IFADDR};
    int notices = socket(AF_NETLINK, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, NETLINK_ROUTE);
    path->changes = (struct watch){notices, on_changes};
    if (notices < 0 || bind(notices, (struct sockaddr *)&subjects, sizeof subjects) != 0 ||
        !loop_add(loop, &path->changes, EPOLLIN)) {
        path->load_error = errno;
        interfaces_give_up(path);
        return;
    }
    on_changes(&path->changes, EPOLLIN);
}

static void close_links(struct packet_path *path)
{
    for (size_t i = 0; i < MAX_INTERFACES; i++) {
        if (path->links[i] >= 0)
            close(path->links[i]);
        path->links[i] = -1;
    }
    if (path->changes.fd >= 0)
        close(path->changes.fd);
    path->changes.fd = -1;
}

void packet_path_detach(struct packet_path *path, struct loop *loop)
{
    loop_remove(loop, &path->changes);
    close_links(path);
}

void packet_path_leave(struct packet_path *path, bool keeps_maps)
{
    close_links(path);
    if (keeps_maps)
        return;
    munmap((void *)path->states, MAX_INTERFACES * sizeof *path->states);
    bpf_object__close(path->object);
    path->object = NULL;
}

int packet_map(const struct packet_path *path, const char *name)
{
    if (!path->object)
        return -1;
    int map = bpf_object__find_map_fd_by_name(path->object, name);
    if (map < 0)
        abort(); /* The program and the agent are built together. */
    return map;
}

void *packet_map_memory(const struct packet_path *path, const char *name, size_t size)
{
    return share(packet_map(path, name), size);
}
