#include "process/config.h"

#include "base/log.h"
#include "process/cpus.h"

#include <getopt.h>
#include <net/if.h>
#include <pwd.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    EXIT_USAGE = 2,
    MAX_NAME = 63,
    MAX_HOT_ANSWERS = 1 << 20,
    MAX_BUSY_POLL_US = 1000000,
    MIN_UDP_BUFFER_KIB = 16,
    MAX_UDP_BUFFER_KIB = 512 << 10,
    DEFAULT_CACHE_MEMORY_MIB = 256,
    DEFAULT_CACHE_DISK_MIB = 4096,
    DEFAULT_CACHE_OBJECT_MIB = 512,
    DEFAULT_LOG_MIB = 100,
    MAX_LOG_MIB = 1 << 20,
    DEFAULT_OLDER_LOGS = 9,
    MAX_OLDER_LOGS = 1000,
    DEFAULT_UPGRADE_SECONDS = 60,
    DEFAULT_DRAIN_SECONDS = 300,
    MAX_SECONDS = 24 * 3600,
};

#define NOT_GIVEN UINT64_MAX

static const char usage[] =
    "Usage: selvedge-edge OPTION...\n"
    "Serves DNS and HTTP from a store that Selvedge's workers keep up to date.\n"
    "\n"
    "  --name NAME                  this edge's name\n"
    "  --store DIR                  where the store is kept; made if missing\n"
    "  --dns ADDR:PORT              answer DNS here, by UDP and TCP; may be repeated\n"
    "  --http ADDR:PORT             proxy HTTP here; may be repeated\n"
    "  --https ADDR:PORT            proxy HTTPS here; may be repeated\n"
    "  --spectrum ADDR:PORT[-PORT]  proxy TCP and UDP services here; may be repeated\n"
    "  --spectrum-timeout SECONDS   how long a dead peer or a silent flow is kept (default: 300)\n"
    "  --control ADDR:PORT          take the workers' connections here\n"
    "  --metrics ADDR:PORT          serve Prometheus's metrics here, to anyone who can reach it\n"
    "  --log-format FORMAT          plain or json (default: plain)\n"
    "  --interface NAME             filter packets and answer DNS in XDP here; may be repeated\n"
    "  --hot-answers N              how many answers XDP may hold, or 0 for none (default: 65536)\n"
    "  --ca FILE                    the fleet's authority, in PEM\n"
    "  --cert FILE                  this edge's certificate, in PEM\n"
    "  --key FILE                   its private key, in PEM\n"
    "  --cores N                    how many servers to run (default: one for each CPU)\n"
    "  --steer-by-cpu               answer each datagram on the CPU that received it\n"
    "  --busy-poll MICROSECONDS     stay awake this long after each event (default: 0)\n"
    "  --udp-buffer KIB             each DNS socket's buffers (default: 4096)\n"
    "  --resolver ADDR:PORT         where to look up origins' names (default: as the system does)\n"
    "  --dashboard-port PORT        serve the dashboard, from the control plane at this port of 127.0.0.1\n"
    "  --origin-roots FILE          the authorities that strict mode trusts, in PEM (default: the system's)\n"
    "  --trusted-proxy RANGE        believe X-Forwarded-For from these addresses; may be repeated\n"
    "  --geoip FILE                 countries or AS numbers, in MaxMind's format; may be repeated\n"
    "  --user NAME                  whom to run as, when started as root (default: nobody)\n"
    "  --http-timeout NAME=SECONDS  change one of the proxy's timeouts; may be repeated\n"
    "  --http-limit NAME=COUNT      change one of the proxy's limits; may be repeated\n"
    "  --cache-memory MIB           the cache's memory, or 0 for no cache (default: 256)\n"
    "  --cache-disk MIB             the cache's file, or 0 for none (default: 4096)\n"
    "  --cache-dir DIR              where that file is kept; made if missing (default: as --store)\n"
    "  --cache-object MIB           the largest body that is cached (default: 512)\n"
    "  --access-log DIR             write a line of JSON for each request here; made if missing\n"
    "  --access-log-size MIB        the size at which a new file is begun (default: 100)\n"
    "  --access-log-keep N          how many older files are kept (default: 9)\n"
    "  --access-log-addresses HOW   full, truncated or omitted, unless a zone is stricter (default: full)\n"
    "  --take-over                  take the sockets of the edge that runs on this store, which then drains\n"
    "  --upgrade-timeout SECONDS    how long taking over may take (default: 60)\n"
    "  --drain-timeout SECONDS      how long the edge that is taken over may drain (default: 300)\n"
    "  --help, --version\n"
    "\n"
    "An IPv6 address goes in brackets: [::1]:53.\n"
    "\n"
    "Usage: selvedge-edge join URL [OPTION]...\n"
    "Makes this machine an edge of a control plane, by a token. See join --help.\n"
    "\n"
    "Usage: selvedge-edge upgrade OPTION...\n"
    "Takes over in the background, and exits once that has succeeded or failed.\n"
    "\n"
    "Usage: selvedge-edge doctor [--interface NAME]... [--root DIR]\n"
    "Reads queues, interrupts and sysctls, and says what to change.\n"
    "\n"
    "Usage: selvedge-edge try [--user NAME]\n"
    "Tries rules for the control plane: reads a Trial, and writes its report.\n";

static const struct option options[] = {
    {"name", required_argument, NULL, 'n'},
    {"store", required_argument, NULL, 's'},
    {"dns", required_argument, NULL, 'd'},
    {"http", required_argument, NULL, 'w'},
    {"control", required_argument, NULL, 'c'},
    {"metrics", required_argument, NULL, 'm'},
    {"log-format", required_argument, NULL, 'J'},
    {"interface", required_argument, NULL, 'i'},
    {"hot-answers", required_argument, NULL, 'H'},
    {"ca", required_argument, NULL, 'A'},
    {"cert", required_argument, NULL, 'C'},
    {"key", required_argument, NULL, 'K'},
    {"cores", required_argument, NULL, 'j'},
    {"steer-by-cpu", no_argument, NULL, 'S'},
    {"busy-poll", required_argument, NULL, 'B'},
    {"udp-buffer", required_argument, NULL, 'U'},
    {"resolver", required_argument, NULL, 'r'},
    {"dashboard-port", required_argument, NULL, 'b'},
    {"origin-roots", required_argument, NULL, 'R'},
    {"user", required_argument, NULL, 'u'},
    {"http-timeout", required_argument, NULL, 'T'},
    {"http-limit", required_argument, NULL, 'L'},
    {"take-over", no_argument, NULL, 'o'},
    {"upgrade-timeout", required_argument, NULL, 'Y'},
    {"drain-timeout", required_argument, NULL, 'Z'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'v'},
    {"https", required_argument, NULL, 'W'},
    {"trusted-proxy", required_argument, NULL, 'P'},
    {"geoip", required_argument, NULL, 'G'},
    {"spectrum", required_argument, NULL, 'x'},
    {"spectrum-timeout", required_argument, NULL, 'X'},
    {"cache-memory", required_argument, NULL, 'M'},
    {"cache-disk", required_argument, NULL, 'D'},
    {"cache-dir", required_argument, NULL, 'F'},
    {"cache-object", required_argument, NULL, 'O'},
    {"access-log", required_argument, NULL, 'l'},
    {"access-log-size", required_argument, NULL, 'z'},
    {"access-log-keep", required_argument, NULL, 'k'},
    {"access-log-addresses", required_argument, NULL, 'a'},
    {0},
};

__attribute__((format(printf, 1, 2))) static _Noreturn void reject(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("selvedge-edge: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs(". See --help.\n", stderr);
    va_end(arguments);
    exit(EXIT_USAGE);
}

static union endpoint parse_endpoint(const char *flag, const char *text)
{
    union endpoint endpoint;
    if (!endpoint_parse(text, &endpoint))
        reject("--%s needs an IP address and a port, such as 127.0.0.1:53 or [::1]:53, not '%s'", flag, text);
    return endpoint;
}

static void add_endpoint(struct endpoints *endpoints, const char *flag, const char *text)
{
    if (endpoints->count == MAX_ENDPOINTS)
        reject("--%s may be given at most %d times", flag, MAX_ENDPOINTS);
    endpoints->items[endpoints->count++] = parse_endpoint(flag, text);
}

/* The name goes into reports, which take only text. */
static void add_interface(struct config *config, const char *name)
{
    size_t length = 0;
    while (name[length] > ' ' && name[length] <= '~' && !strchr("/:", name[length]))
        length++;
    if (!length || length >= IF_NAMESIZE || name[length])
        reject("--interface needs a network interface's name, such as eth0, not '%s'", name);
    if (config->interface_count == MAX_INTERFACES)
        reject("--interface may be given at most %d times", MAX_INTERFACES);
    for (size_t i = 0; i < config->interface_count; i++)
        if (strcmp(config->interfaces[i], name) == 0)
            reject("--interface names %s twice", name);
    config->interfaces[config->interface_count++] = name;
}

static void add_trusted_proxy(struct config *config, const char *text)
{
    if (config->trusted_proxy_count == MAX_TRUSTED_PROXIES)
        reject("--trusted-proxy may be given at most %d times", MAX_TRUSTED_PROXIES);
    if (!ip_range_parse(text, &config->trusted_proxies[config->trusted_proxy_count++]))
        reject("--trusted-proxy needs an IP address or a range, such as 10.0.0.0/8, not '%s'", text);
}

static void add_spectrum_ports(struct config *config, const char *text)
{
    const char *need = spectrum_options_add(&config->spectrum, text);
    if (need)
        reject("--spectrum needs %s, not '%s'", need, text);
}

static uint64_t parse_number(const char *flag, const char *text, unsigned least, unsigned most)
{
    uint64_t number;
    if (!bytes_to_number(bytes_of_text(text), most, &number) || number < least)
        reject("--%s needs a number from %u to %u, not '%s'", flag, least, most, text);
    return number;
}

static uint64_t parse_cache_size(const char *flag, const char *text, unsigned least)
{
    uint64_t mib;
    if (!bytes_to_number(bytes_of_text(text), CACHE_MOST_MIB, &mib) || (mib && mib < least))
        reject("--%s needs 0, or a number of MiB from %u to %d, not '%s'", flag, least, CACHE_MOST_MIB, text);
    return mib << 20;
}

/* A size that is not given makes way for one that is. */
static void settle_cache(struct config *config)
{
    struct cache_sizes *sizes = &config->cache;
    uint64_t usual_memory = (uint64_t)DEFAULT_CACHE_MEMORY_MIB << 20;
    uint64_t usual_disk = (uint64_t)DEFAULT_CACHE_DISK_MIB << 20;
    if (sizes->memory == NOT_GIVEN)
        sizes->memory = sizes->disk && sizes->disk < usual_memory ? sizes->disk : usual_memory;
    if (sizes->disk == NOT_GIVEN)
        sizes->disk = !sizes->memory || sizes->memory > usual_disk ? sizes->memory : usual_disk;
    if (sizes->disk && !sizes->memory)
        reject("--cache-disk needs a --cache-memory above 0");
    if (sizes->disk && sizes->disk < sizes->memory)
        reject("--cache-disk must be 0, or at least --cache-memory");
    if (config->cache_directory && !sizes->disk)
        reject("--cache-dir needs a --cache-disk above 0");
    if (!config->cache_directory)
        config->cache_directory = config->store;
    if (!sizes->memory || !(config->http.count || config->https.count))
        *sizes = (struct cache_sizes){0};
}

static enum address_privacy parse_privacy(const char *text)
{
    static const char *const names[] = {
        [ADDRESSES_FULL] = "full", [ADDRESSES_TRUNCATED] = "truncated", [ADDRESSES_OMITTED] = "omitted"};
    for (enum address_privacy privacy = 0; privacy < COUNT_OF(names); privacy++)
        if (strcmp(text, names[privacy]) == 0)
            return privacy;
    reject("--access-log-addresses needs full, truncated or omitted, not '%s'", text);
}

static void shape_access_log(struct config *config, int option, const char *value)
{
    config->shapes_access_log = true;
    if (option == 'z')
        config->access_log.file_size = parse_number("access-log-size", value, 1, MAX_LOG_MIB) << 20;
    else if (option == 'k')
        config->access_log.older_files = (unsigned)parse_number("access-log-keep", value, 1, MAX_OLDER_LOGS);
    else
        config->access_log.privacy = parse_privacy(value);
}

/* The name goes into log lines and HTTP headers. */
static const char *parse_name(const char *text)
{
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.");
    if (!length || length > MAX_NAME || text[length])
        reject("--name needs 1 to %d letters, digits, hyphens, underscores or dots", MAX_NAME);
    return text;
}

static struct account find_account(const char *user)
{
    if (!user && geteuid() != 0)
        return (struct account){geteuid(), getegid()};
    const char *name = user ? user : "nobody";
    const struct passwd *entry = getpwnam(name);
    if (!entry)
        reject("there is no user '%s'", name);
    if (entry->pw_uid == 0)
        reject("--user must not be root");
    if (geteuid() != 0 && geteuid() != entry->pw_uid)
        reject("only root can become '%s'", name);
    return (struct account){entry->pw_uid, entry->pw_gid};
}

/* Each of these says whether the option is one of its own. */
static bool take_address_option(struct config *config, int option, const char *value)
{
    switch (option) {
    case 'd':
        add_endpoint(&config->dns, "dns", value);
        return true;
    case 'w':
        add_endpoint(&config->http, "http", value);
        return true;
    case 'W':
        add_endpoint(&config->https, "https", value);
        return true;
    case 'x':
        add_spectrum_ports(config, value);
        return true;
    case 'c':
        config->control = parse_endpoint("control", value);
        return true;
    case 'm':
        config->metrics = parse_endpoint("metrics", value);
        return true;
    case 'r':
        config->resolver = parse_endpoint("resolver", value);
        config->has_resolver = true;
        return true;
    default:
        return false;
    }
}

static bool take_tuning_option(struct config *config, int option, const char *value)
{
    switch (option) {
    case 'i':
        add_interface(config, value);
        return true;
    case 'H':
        config->hot_answers = parse_number("hot-answers", value, 0, MAX_HOT_ANSWERS);
        config->sets_hot_answers = true;
        return true;
    case 'j':
        config->cores = parse_number("cores", value, 1, MAX_CORES);
        return true;
    case 'S':
        config->steers_by_cpu = true;
        return true;
    case 'B':
        config->busy_poll_us = parse_number("busy-poll", value, 0, MAX_BUSY_POLL_US);
        return true;
    case 'U':
        config->udp_buffer = (int)parse_number("udp-buffer", value, MIN_UDP_BUFFER_KIB, MAX_UDP_BUFFER_KIB) << 10;
        return true;
    default:
        return false;
    }
}

static bool take_proxy_option(struct config *config, int option, const char *value)
{
    switch (option) {
    case 'X':
        config->spectrum.timeout_seconds = (uint32_t)parse_number(
            "spectrum-timeout", value, SPECTRUM_SHORTEST_TIMEOUT_SECONDS, SPECTRUM_LONGEST_TIMEOUT_SECONDS);
        return true;
    case 'b':
        config->http_options.dashboard_port = (uint16_t)parse_number("dashboard-port", value, 1, UINT16_MAX);
        return true;
    case 'R':
        config->origin_roots = value;
        return true;
    case 'P':
        add_trusted_proxy(config, value);
        return true;
    case 'G':
        if (config->geoip_count == GEO_MAX_FILES)
            reject("--geoip may be given at most %d times", GEO_MAX_FILES);
        config->geoip[config->geoip_count++] = value;
        return true;
    case 'T':
        if (!http_options_set_timeout(&config->http_options, value))
            reject("--http-timeout needs a timeout's name and seconds, such as idle=60, not '%s'", value);
        return true;
    case 'L':
        if (!http_options_set_limit(&config->http_options, value))
            reject("--http-limit needs a limit's name and a count, such as pool=100, not '%s'", value);
        return true;
    default:
        return false;
    }
}

static bool take_cache_option(struct config *config, int option, const char *value)
{
    switch (option) {
    case 'M':
        config->cache.memory = parse_cache_size("cache-memory", value, CACHE_LEAST_MEMORY_MIB);
        return true;
    case 'D':
        config->cache.disk = parse_cache_size("cache-disk", value, CACHE_LEAST_DISK_MIB);
        return true;
    case 'F':
        config->cache_directory = value;
        return true;
    case 'O':
        config->cache.object = parse_number("cache-object", value, 1, CACHE_MOST_OBJECT_MIB) << 20;
        return true;
    default:
        return false;
    }
}

static bool take_log_option(struct config *config, int option, const char *value)
{
    switch (option) {
    case 'J':
        if (!log_set_format(value))
            reject("--log-format needs plain or json, not '%s'", value);
        return true;
    case 'l':
        config->access_log.directory = value;
        return true;
    case 'z':
    case 'k':
    case 'a':
        shape_access_log(config, option, value);
        return true;
    default:
        return false;
    }
}

static bool take_process_option(struct config *config, int option, const char *value)
{
    switch (option) {
    case 'n':
        config->name = parse_name(value);
        return true;
    case 's':
        config->store = value;
        return true;
    case 'A':
        config->tls.authority = value;
        return true;
    case 'C':
        config->tls.certificate = value;
        return true;
    case 'K':
        config->tls.key = value;
        return true;
    case 'u':
        config->account = find_account(value);
        return true;
    case 'o':
        config->takes_over = true;
        return true;
    case 'Y':
        config->upgrade_seconds = (uint32_t)parse_number("upgrade-timeout", value, 1, MAX_SECONDS);
        return true;
    case 'Z':
        config->drain_seconds = (uint32_t)parse_number("drain-timeout", value, 1, MAX_SECONDS);
        return true;
    default:
        return false;
    }
}

static void take_option(struct config *config, int option, const char *value)
{
    if (option == 'h') {
        fputs(usage, stdout);
        exit(EXIT_SUCCESS);
    }
    if (option == 'v') {
        puts("selvedge-edge " SELVEDGE_VERSION);
        exit(EXIT_SUCCESS);
    }
    bool is_known = take_address_option(config, option, value) || take_tuning_option(config, option, value) ||
                    take_proxy_option(config, option, value) || take_cache_option(config, option, value) ||
                    take_log_option(config, option, value) || take_process_option(config, option, value);
    if (!is_known) /* getopt has said what is wrong. */
        exit(EXIT_USAGE);
}

static void require(bool is_given, const char *flag)
{
    if (!is_given)
        reject("%s is required", flag);
}

static void parse_trial(int argc, char **argv, struct config *config)
{
    bool names_user = argc == 4 && strcmp(argv[2], "--user") == 0;
    if (argc > 2 && !names_user)
        reject("try takes no option but --user NAME");
    *config = (struct config){.is_trial = true, .account = find_account(names_user ? argv[3] : NULL)};
}

void config_parse(int argc, char **argv, struct config *config)
{
    if (argc > 1 && strcmp(argv[1], "try") == 0) {
        parse_trial(argc, argv, config);
        return;
    }
    size_t cpus = cpus_count();
    *config = (struct config){
        .cores = cpus < MAX_CORES ? cpus : MAX_CORES,
        .udp_buffer = DEFAULT_UDP_BUFFER,
        .upgrade_seconds = DEFAULT_UPGRADE_SECONDS,
        .drain_seconds = DEFAULT_DRAIN_SECONDS,
        .spectrum.timeout_seconds = SPECTRUM_DEFAULT_TIMEOUT_SECONDS,
        .http_options = http_options_default(),
        .cache = {.memory = NOT_GIVEN, .disk = NOT_GIVEN, .object = (uint64_t)DEFAULT_CACHE_OBJECT_MIB << 20},
        .access_log = {.file_size = (uint64_t)DEFAULT_LOG_MIB << 20, .older_files = DEFAULT_OLDER_LOGS},
    };
    if (argc > 1 && strcmp(argv[1], "upgrade") == 0) {
        config->takes_over = config->detaches = true;
        optind++;
    }
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
        take_option(config, option, optarg);
    if (optind < argc)
        reject("'%s' is not an option", argv[optind]);

    require(config->name, "--name");
    require(config->store, "--store");
    require(config->dns.count || config_proxies(config), "--dns or --http or --https or --spectrum");
    require(config->control.any.sa_family, "--control");
    require(config->tls.authority, "--ca");
    require(config->tls.certificate, "--cert");
    require(config->tls.key, "--key");
    settle_cache(config);
    if (config->shapes_access_log && !config->access_log.directory)
        reject("--access-log-size, --access-log-keep and --access-log-addresses need --access-log");
    if (config->access_log.directory && !config->http.count && !config->https.count)
        reject("--access-log needs --http or --https");
    if (!config->sets_hot_answers)
        config->hot_answers = DEFAULT_HOT_ANSWERS;
    else if (!config->interface_count)
        reject("--hot-answers needs --interface");
    if (config->steers_by_cpu && config->cores > cpus)
        reject("--steer-by-cpu needs a CPU for each server, and there are %zu for %zu", cpus, config->cores);
    if (!config->account.user)
        config->account = find_account(NULL);
}
