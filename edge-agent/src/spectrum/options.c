#include "spectrum/options.h"

#include <stdlib.h>

static bool parse_range(const char *text, union endpoint *first, uint64_t *last_port)
{
    char start[ENDPOINT_TEXT_SIZE] = "";
    size_t length = strcspn(text, "-");
    if (length >= sizeof start)
        return false;
    memcpy(start, text, length);
    if (!endpoint_parse(start, first))
        return false;
    *last_port = endpoint_port(first);
    return !text[length] || (bytes_to_number(bytes_of_text(text + length + 1), UINT16_MAX, last_port) &&
                             *last_port >= endpoint_port(first));
}

static bool has_any(const struct spectrum_options *options, const struct ip_address *address, uint64_t first,
                    uint64_t last)
{
    for (size_t i = 0; i < options->count; i++) {
        struct ip_address other = endpoint_address(&options->endpoints[i]);
        uint16_t port = endpoint_port(&options->endpoints[i]);
        if (port >= first && port <= last && memcmp(&other, address, sizeof other) == 0)
            return true;
    }
    return false;
}

const char *spectrum_options_add(struct spectrum_options *options, const char *text)
{
    union endpoint first;
    uint64_t last_port;
    if (!parse_range(text, &first, &last_port))
        return "an IP address and a port or a range, such as 0.0.0.0:22 or [::]:2000-2099";
    struct ip_address address = endpoint_address(&first);
    uint64_t port = endpoint_port(&first);
    if (has_any(options, &address, port, last_port))
        return "ports that it has not named before";
    if (options->count + (last_port - port) >= SPECTRUM_MAX_ENDPOINTS)
        return "at most 4096 ports in all";
    if (!options->endpoints && !(options->endpoints = calloc(SPECTRUM_MAX_ENDPOINTS, sizeof first)))
        return "memory";
    for (; port <= last_port; port++)
        options->endpoints[options->count++] = endpoint_of(&address, (uint16_t)port);
    return NULL;
}
