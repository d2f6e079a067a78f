#include "join/options.h"

#include "join/complaint.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    DEFAULT_PATIENCE_SECONDS = 30,
    MAX_PATIENCE_SECONDS = 3600,
};

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

static const char usage[] =
    "Usage: selvedge-edge join URL [OPTION]...\n"
    "Makes this machine an edge of the control plane at URL. It makes a key, shows the token, writes the\n"
    "settings, starts the service, and waits until the workers have reached it. It can be run again.\n"
    "\n"
    "  --token TOKEN           from Operator > Edges (default: read it from standard input)\n"
    "  --token-file FILE       read it from here\n"
    "  --public ADDR           where visitors reach this edge; may be repeated\n"
    "                          (default: the address at which the control plane sees it)\n"
    "  --listen ADDR           serve here; may be repeated (default: its own and its group's public addresses\n"
    "                          or, behind NAT, the one from which it reaches the control plane)\n"
    "  --ports DNS,HTTP,HTTPS  serve on these (default: 53,80,443)\n"
    "  --control ADDR:PORT     take the workers' connections here (default: port 8020 of every address)\n"
    "  --reach HOST:PORT       where the workers find that (default: as --control, or as they see this edge)\n"
    "  --roots FILE            the authorities that vouch for URL, in PEM (default: the system's)\n"
    "  --dir DIR               where the key and the settings go (default: /etc/selvedge-edge)\n"
    "  --no-start              write them, and neither start the service nor wait\n"
    "  --patience SECONDS      how long to wait for the workers (default: 30)\n";

static const struct option flags[] = {
    {"token", required_argument, NULL, 't'},
    {"token-file", required_argument, NULL, 'f'},
    {"public", required_argument, NULL, 'p'},
    {"listen", required_argument, NULL, 'l'},
    {"ports", required_argument, NULL, 'P'},
    {"control", required_argument, NULL, 'c'},
    {"reach", required_argument, NULL, 'r'},
    {"roots", required_argument, NULL, 'R'},
    {"dir", required_argument, NULL, 'd'},
    {"no-start", no_argument, NULL, 'n'},
    {"patience", required_argument, NULL, 'w'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static bool consists_of(struct bytes text, const char *allowed, size_t most)
{
    for (size_t i = 0; i < text.length; i++)
        if (!text.data[i] || !strchr(allowed, text.data[i]))
            return false;
    return text.length && text.length <= most;
}

static bool is_address_text(const char *text)
{
    return consists_of(bytes_of_text(text), ALPHANUMERIC "-_.:[]", JOIN_MAX_HOST + sizeof "[]:65535");
}

/* Without the space around it, and the mark that some editors put first. It is never repeated in a message. */
static bool take_token(struct join_options *options, struct bytes text)
{
    bytes_take_prefix_ignoring_case(&text, BYTES("\xef\xbb\xbf"));
    while (text.length && text.data[0] <= ' ')
        text = bytes_after(text, 1);
    while (text.length && text.data[text.length - 1] <= ' ')
        text.length--;
    if (!consists_of(text, ALPHANUMERIC "-_", JOIN_MAX_TOKEN))
        return COMPLAIN("that is no token. Get one under Operator > Edges, or from `selvedge manage invite_edge`.");
    memcpy(options->token, text.data, text.length);
    options->token[text.length] = '\0';
    return true;
}

static bool read_token(struct join_options *options, FILE *file)
{
    char line[2 * JOIN_MAX_TOKEN];
    return take_token(options, bytes_of_text(fgets(line, sizeof line, file) ? line : ""));
}

static bool read_token_file(struct join_options *options, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return COMPLAIN("cannot read %s: %s.", path, strerror(errno));
    bool is_read = read_token(options, file);
    fclose(file);
    return is_read;
}

static bool add_address(struct join_addresses *addresses, const char *flag, const char *text)
{
    if (addresses->count == JOIN_MAX_ADDRESSES)
        return COMPLAIN("--%s may be given at most %d times.", flag, JOIN_MAX_ADDRESSES);
    return ip_address_parse(text, &addresses->items[addresses->count++]) ||
           COMPLAIN("--%s needs an IP address, not '%s'.", flag, text);
}

static bool read_port(struct bytes text, uint16_t *port)
{
    uint64_t number = 0;
    bool is_port = bytes_to_number(text, UINT16_MAX, &number) && number;
    *port = (uint16_t)number;
    return is_port;
}

static bool take_ports(struct join_options *options, const char *text)
{
    struct bytes rest = bytes_of_text(text);
    return (read_port(bytes_take_until(&rest, ','), &options->dns_port) &&
            read_port(bytes_take_until(&rest, ','), &options->http_port) && read_port(rest, &options->https_port)) ||
           COMPLAIN("--ports needs three ports, such as 53,80,443, not '%s'.", text);
}

static bool take_option(struct join_options *options, int flag, char *value)
{
    switch (flag) {
    case 't': {
        bool is_taken = take_token(options, bytes_of_text(value));
        memset(value, '*', strlen(value));
        return is_taken;
    }
    case 'f':
        return read_token_file(options, value);
    case 'p':
        return add_address(&options->public, "public", value);
    case 'l':
        return add_address(&options->listening, "listen", value);
    case 'P':
        return take_ports(options, value);
    case 'c':
        options->has_control = true;
        return endpoint_parse(value, &options->control) ||
               COMPLAIN("--control needs an IP address and a port, such as 10.0.0.7:8020, not '%s'.", value);
    case 'r':
        options->reach = value;
        return is_address_text(value) || COMPLAIN("--reach needs HOST:PORT, not '%s'.", value);
    case 'R':
        options->control_plane.roots = value;
        return true;
    case 'd':
        options->directory = value;
        return true;
    case 'n':
        options->starts = false;
        return true;
    case 'w':
        return bytes_to_number(bytes_of_text(value), MAX_PATIENCE_SECONDS, &options->patience_seconds) ||
               COMPLAIN("--patience needs up to %d seconds, not '%s'.", MAX_PATIENCE_SECONDS, value);
    case 'h':
        fputs(usage, stdout);
        exit(EXIT_SUCCESS);
    default: /* getopt has said what is wrong. */
        return false;
    }
}

static bool is_loopback(const char *host)
{
    struct ip_address address;
    if (!ip_address_parse(host, &address))
        return strcmp(host, "localhost") == 0;
    return address.length == 4 ? address.bytes[0] == 127 : memcmp(address.bytes, &in6addr_loopback, 16) == 0;
}

/* Of a URL copied from the browser, it drops the path. */
static bool take_url(struct control_plane *plane, char *url)
{
    struct bytes rest = bytes_of_text(url);
    plane->is_secure = bytes_take_prefix_ignoring_case(&rest, BYTES("https://"));
    if (!plane->is_secure && !bytes_take_prefix_ignoring_case(&rest, BYTES("http://")))
        return COMPLAIN("the URL is the dashboard's, such as https://dash.example.com.");
    char *authority = url + strlen(url) - rest.length;
    authority[strcspn(authority, "/?#")] = '\0';
    plane->authority = authority;

    rest = bytes_of_text(authority);
    bool is_bracketed = bytes_take_prefix_ignoring_case(&rest, BYTES("["));
    struct bytes host = bytes_take_until(&rest, is_bracketed ? ']' : ':');
    if (is_bracketed)
        bytes_take_prefix_ignoring_case(&rest, BYTES(":"));
    uint16_t port = plane->is_secure ? 443 : 80;
    if (!consists_of(host, ALPHANUMERIC "-_.:", JOIN_MAX_HOST) || (rest.length && !read_port(rest, &port)))
        return COMPLAIN("'%s' is not a host with an optional port.", authority);
    snprintf(plane->host, sizeof plane->host, "%.*s", (int)host.length, host.data);
    snprintf(plane->port, sizeof plane->port, "%u", port);
    return plane->is_secure || is_loopback(plane->host) ||
           COMPLAIN("the URL must begin with https://, or anyone on the way could take the token.");
}

bool join_options_parse(int argc, char **argv, struct join_options *options)
{
    *options = (struct join_options){
        .dns_port = 53,
        .http_port = 80,
        .https_port = 443,
        .directory = "/etc/selvedge-edge",
        .starts = true,
        .patience_seconds = DEFAULT_PATIENCE_SECONDS,
    };
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;)
        if (!take_option(options, flag, optarg))
            return false;
    if (optind != argc - 1)
        return COMPLAIN("it takes one URL, the dashboard's. See join --help.");
    if (!take_url(&options->control_plane, argv[optind]))
        return false;
    if (!options->token[0] && isatty(STDIN_FILENO))
        fputs("Token: ", stderr);
    return options->token[0] || read_token(options, stdin);
}
