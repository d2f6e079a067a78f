#include "http/options.h"

#include "base/bytes.h"

enum {
    SECOND = 1000,
    LONGEST_TIMEOUT_SECONDS = 7 * 24 * 3600,
    HIGHEST_LIMIT = 1000 * 1000,
};

struct setting {
    const char *name;
    uint32_t *value;
};

struct http_options http_options_default(void)
{
    return (struct http_options){
        .timeouts.handshake = 10 * SECOND,
        .timeouts.head = 20 * SECOND,
        .timeouts.idle = 75 * SECOND,
        .timeouts.visitor = 60 * SECOND,
        .timeouts.linger = 5 * SECOND,
        .timeouts.connect = 5 * SECOND,
        .timeouts.origin = 100 * SECOND,
        .timeouts.stream = 3600 * SECOND,
        .timeouts.pool = 60 * SECOND,
        .limits.connections = 16384,
        .limits.pool = 1024,
        .limits.held_mib = 256,
    };
}

static bool read_count(const char *text, uint64_t *count)
{
    return bytes_to_number(bytes_of_text(text), HIGHEST_LIMIT, count);
}

static bool read_milliseconds(const char *text, uint64_t *milliseconds)
{
    size_t whole = strcspn(text, ".");
    uint64_t seconds;
    uint64_t fraction = 0;
    if (text[whole]) {
        struct bytes decimals = bytes_of_text(text + whole + 1);
        if (decimals.length > 3 || !bytes_to_number(decimals, SECOND, &fraction))
            return false;
        for (size_t places = decimals.length; places < 3; places++)
            fraction *= 10;
    }
    if (!bytes_to_number(bytes_of(text, whole), LONGEST_TIMEOUT_SECONDS, &seconds))
        return false;
    *milliseconds = seconds * SECOND + fraction;
    return true;
}

static bool set(const struct setting *known, size_t count, const char *text, bool (*read)(const char *, uint64_t *))
{
    size_t name_length = strcspn(text, "=");
    uint64_t value;
    if (!text[name_length] || !read(text + name_length + 1, &value) || !value)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (bytes_equal(bytes_of_text(known[i].name), bytes_of(text, name_length))) {
            *known[i].value = (uint32_t)value;
            return true;
        }
    }
    return false;
}

bool http_options_set_timeout(struct http_options *options, const char *setting)
{
    struct http_timeouts *timeouts = &options->timeouts;
    const struct setting known[] = {
        {"head", &timeouts->head},     {"idle", &timeouts->idle},       {"visitor", &timeouts->visitor},
        {"linger", &timeouts->linger}, {"connect", &timeouts->connect}, {"origin", &timeouts->origin},
        {"stream", &timeouts->stream}, {"pool", &timeouts->pool},       {"handshake", &timeouts->handshake},
    };
    return set(known, COUNT_OF(known), setting, read_milliseconds);
}

bool http_options_set_limit(struct http_options *options, const char *setting)
{
    const struct setting known[] = {
        {"connections", &options->limits.connections},
        {"zone-requests", &options->limits.zone_requests},
        {"pool", &options->limits.pool},
        {"held-mib", &options->limits.held_mib},
    };
    return set(known, COUNT_OF(known), setting, read_count);
}

void http_limits_fit(struct http_limits *limits, uint64_t descriptors)
{
    if (limits->pool > descriptors / 4)
        limits->pool = (uint32_t)(descriptors / 4);
    /* Each visitor may need a connection to an origin. */
    uint64_t visitors = (descriptors - limits->pool) / 2;
    if (limits->connections > visitors)
        limits->connections = (uint32_t)visitors;
    if (!limits->zone_requests)
        limits->zone_requests = (limits->connections + 1) / 2;
}
