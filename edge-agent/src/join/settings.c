#include "join/settings.h"

#include <ifaddrs.h>

enum {
    MAX_NAME = 63
};

static bool is_same(struct ip_address one, struct ip_address other)
{
    return bytes_equal(bytes_of(one.bytes, one.length), bytes_of(other.bytes, other.length));
}

static bool is_on_an_interface(struct ip_address address)
{
    struct ifaddrs *all;
    if (getifaddrs(&all) != 0)
        return false;
    bool is_found = false;
    for (const struct ifaddrs *each = all; each && !is_found; each = each->ifa_next) {
        const union endpoint *held = (const void *)each->ifa_addr;
        is_found = held && (held->any.sa_family == AF_INET || held->any.sa_family == AF_INET6) &&
                   is_same(endpoint_address(held), address);
    }
    freeifaddrs(all);
    return is_found;
}

static void add_once(struct join_addresses *addresses, struct ip_address address)
{
    for (size_t i = 0; i < addresses->count; i++)
        if (is_same(addresses->items[i], address))
            return;
    if (addresses->count < JOIN_MAX_ADDRESSES)
        addresses->items[addresses->count++] = address;
}

struct join_addresses join_usual_listening(const struct join_addresses *public, const struct join_addresses *of_group,
                                           struct ip_address own_address)
{
    struct join_addresses listening = {0};
    for (size_t i = 0; i < public->count; i++)
        add_once(&listening, is_on_an_interface(public->items[i]) ? public->items[i] : own_address);
    for (size_t i = 0; i < of_group->count; i++)
        if (is_on_an_interface(of_group->items[i]))
            add_once(&listening, of_group->items[i]);
    return listening;
}

static void write_flag(struct writer *out, const char *flag, union endpoint endpoint)
{
    char text[ENDPOINT_TEXT_SIZE];
    write_text(out, flag);
    write_text(out, endpoint_format(&endpoint, text));
}

bool join_write_settings(struct writer *out, const char *name, const struct join_options *options)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-.");
    if (!length || length > MAX_NAME || name[length])
        return false;
    write_text(out, "# Written by selvedge-edge join. Flags of your own go in /etc/default/selvedge-edge.\n");
    write_text(out, "EDGE_SETTINGS=\"--name ");
    write_text(out, name);
    for (size_t i = 0; i < options->listening.count; i++) {
        const struct ip_address *address = &options->listening.items[i];
        write_flag(out, " --dns ", endpoint_of(address, options->dns_port));
        write_flag(out, " --http ", endpoint_of(address, options->http_port));
        write_flag(out, " --https ", endpoint_of(address, options->https_port));
    }
    write_flag(out, " --control ", options->control);
    write_text(out, "\"\n");
    return !out->overflowed;
}
