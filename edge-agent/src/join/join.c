#include "join/join.h"

#include "base/clock.h"
#include "join/client.h"
#include "join/complaint.h"
#include "join/key.h"
#include "join/settings.h"

#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_USAGE = 2,
    USUAL_CONTROL_PORT = 8020,
    MAX_TEXT = 16 << 10,
    POLL_NANOSECONDS = 500 * 1000 * 1000,
};

/* The object stays open. */
static void write_token(struct writer *json, const struct join_options *options)
{
    write_text(json, "{\"token\":\"");
    write_text(json, options->token);
    write_text(json, "\"");
}

/* For an unspecified control address, the control plane takes the one at which it sees us. */
static void write_addresses(struct writer *json, const struct join_options *options)
{
    char text[ENDPOINT_TEXT_SIZE];
    write_text(json, ",\"control_address\":\"");
    write_text(json, options->reach ? options->reach : endpoint_format(&options->control, text));
    write_text(json, "\",\"public_addresses\":[");
    for (size_t i = 0; i < options->public.count; i++) {
        write_text(json, i ? ",\"" : "\"");
        write_text(json, ip_address_format(&options->public.items[i], text));
        write_text(json, "\"");
    }
    write_text(json, "]");
}

static struct join_addresses read_addresses(struct join_answer *admission, const char *field)
{
    struct join_addresses addresses = {0};
    for (; addresses.count < JOIN_MAX_ADDRESSES; addresses.count++) {
        char path[64];
        snprintf(path, sizeof path, "result.%s.array_%zu", field, addresses.count);
        if (!ip_address_parse(join_answer_text(admission, path), &addresses.items[addresses.count]))
            break;
    }
    return addresses;
}

static bool write_files(struct join_options *options, const struct join_folder *folder, struct join_answer *admission,
                        struct ip_address own_address)
{
    struct join_addresses public = read_addresses(admission, "public_addresses");
    struct join_addresses of_group = read_addresses(admission, "group_addresses");
    if (!options->listening.count)
        options->listening = join_usual_listening(&public, &of_group, own_address);
    uint8_t buffer[MAX_TEXT];
    struct writer settings = writer_on(buffer, sizeof buffer);
    struct bytes authority = bytes_of_text(join_answer_text(admission, "result.workers_authority"));
    struct bytes certificate = bytes_of_text(join_answer_text(admission, "result.certificate"));
    if (!public.count || !authority.length || !certificate.length ||
        !join_write_settings(&settings, join_answer_text(admission, "result.name"), options))
        return COMPLAIN("the answer of %s lacks a name, an address or a certificate.",
                        options->control_plane.authority);
    /* The settings come last, since the service does not start without them. */
    return join_folder_write(folder, "ca.pem", authority) && join_folder_write(folder, "edge.pem", certificate) &&
           join_folder_write(folder, "edge.env", writer_bytes(&settings));
}

static bool enrol(struct join_options *options, const struct join_folder *folder)
{
    uint8_t buffer[MAX_TEXT];
    struct writer json = writer_on(buffer, sizeof buffer);
    write_token(&json, options);
    write_text(&json, ",\"request\":\"");
    struct api_connection connection;
    if (!join_key_write_request(folder, &json) || !api_connect(&options->control_plane, &connection))
        return false;
    write_text(&json, "\"");
    if (!options->has_control)
        options->control = endpoint_of(&(struct ip_address){connection.own_address.length, {0}}, USUAL_CONTROL_PORT);
    write_addresses(&json, options);
    write_text(&json, "}");

    struct join_answer admission;
    if (!api_post(&connection, "/joining", writer_bytes(&json), &admission))
        return false;
    bool is_written = write_files(options, folder, &admission, connection.own_address);
    if (is_written)
        printf("This is now %s. Its key and settings are in %s.\n", join_answer_text(&admission, "result.name"),
               folder->path);
    join_answer_clear(&admission);
    return is_written;
}

static bool tell_systemd(char *verb)
{
    char *const arguments[] = {"systemctl", verb, "--quiet", "selvedge-edge", NULL};
    pid_t child;
    int failure = posix_spawnp(&child, arguments[0], NULL, NULL, arguments, environ);
    if (failure)
        return COMPLAIN("cannot run systemctl: %s. Without systemd, give --no-start and start the edge yourself.",
                        strerror(failure));
    int status = 0;
    return (waitpid(child, &status, 0) == child && status == 0) ||
           COMPLAIN("systemd did not %s the edge. `journalctl -u selvedge-edge` says why. Then run this again.", verb);
}

static bool ask_for_status(const struct join_options *options, struct join_answer *status)
{
    uint8_t buffer[2 * JOIN_MAX_TOKEN];
    struct writer json = writer_on(buffer, sizeof buffer);
    write_token(&json, options);
    write_text(&json, "}");
    struct api_connection connection;
    return api_connect(&options->control_plane, &connection) &&
           api_post(&connection, "/joining/status", writer_bytes(&json), status);
}

/* It is the push worker that must get through, so nothing but its own link counts. */
static bool await_workers(const struct join_options *options)
{
    uint64_t deadline = clock_monotonic_microseconds() + options->patience_seconds * 1000000;
    for (struct join_answer status; ask_for_status(options, &status);) {
        bool is_connected = strcmp(join_answer_text(&status, "result.connected"), "true") == 0;
        bool is_over = is_connected || clock_monotonic_microseconds() >= deadline;
        if (is_connected)
            printf("The workers have reached it at %s.\n", join_answer_text(&status, "result.control_address"));
        else if (is_over)
            (void)COMPLAIN("%s\nThe workers keep trying. To test again, or to give other addresses, run this again "
                           "with the same token.",
                           join_answer_text(&status, "result.problem"));
        join_answer_clear(&status);
        if (is_over)
            return is_connected;
        nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
    }
    return false;
}

int run_join(int argc, char **argv)
{
    struct join_options options;
    if (!join_options_parse(argc, argv, &options))
        return EXIT_USAGE;
    signal(SIGPIPE, SIG_IGN);
    setvbuf(stdout, NULL, _IOLBF, 0);
    struct join_folder folder;
    if (!join_folder_open(options.directory, &folder) || !enrol(&options, &folder))
        return EXIT_FAILURE;
    if (!options.starts) {
        puts("Start it yourself. Operator > Edges then shows whether the workers reach it.");
        return EXIT_SUCCESS;
    }
    return tell_systemd("enable") && tell_systemd("restart") && await_workers(&options) ? EXIT_SUCCESS : EXIT_FAILURE;
}
