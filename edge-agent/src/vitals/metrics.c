#include "vitals/metrics.h"

#include "proto/edge.pb-c.h"
#include "vitals/figures.h"
#include "vitals/symbols.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MILLION = 1000000
};

/* A metric whose samples are being written. */
struct family {
    struct writer *writer;
    const char *name;
    const char *label;
    bool is_in_microseconds;
};

static struct family begin_typed(struct writer *writer, const char *name, const char *type, const char *help)
{
    char head[384];
    snprintf(head, sizeof head, "# HELP selvedge_edge_%s %s\n# TYPE selvedge_edge_%s %s\n", name, help, name, type);
    write_text(writer, head);
    return (struct family){.writer = writer, .name = name};
}

static struct family begin(struct writer *writer, const char *name, const char *label, const char *help)
{
    bool is_counter = bytes_end_with(bytes_of_text(name), BYTES("_total"));
    struct family family = begin_typed(writer, name, is_counter ? "counter" : "gauge", help);
    family.label = label;
    return family;
}

static void write_sample(struct family family, const char *label_value, uint64_t value)
{
    struct writer *writer = family.writer;
    write_text(writer, "selvedge_edge_");
    write_text(writer, family.name);
    if (family.label) {
        write_u8(writer, '{');
        write_text(writer, family.label);
        write_text(writer, "=\"");
        write_text(writer, label_value);
        write_text(writer, "\"}");
    }
    char number[32];
    if (family.is_in_microseconds)
        snprintf(number, sizeof number, " %" PRIu64 ".%06" PRIu64 "\n", value / MILLION, value % MILLION);
    else
        snprintf(number, sizeof number, " %" PRIu64 "\n", value);
    write_text(writer, number);
}

static void write_single(struct writer *writer, const char *name, uint64_t value, const char *help)
{
    write_sample(begin(writer, name, NULL, help), "", value);
}

/* A sample for each of the enumeration's values but 0. */
static void write_by_enum(struct family family, const ProtobufCEnumDescriptor *names, const figure *values, int count)
{
    for (const ProtobufCEnumValue *each = names->values; each < names->values + names->n_values; each++) {
        char lowered[32] = "";
        for (size_t i = 0; each->name[i] && i < sizeof lowered - 1; i++)
            lowered[i] = (char)ascii_lower((uint8_t)each->name[i]);
        if (each->value > 0 && each->value < count)
            write_sample(family, lowered, values[each->value]);
    }
}

static void write_identity(struct writer *writer, const char *edge_name)
{
    begin(writer, "info", NULL, "The edge's name, version and build.");
    char line[256];
    snprintf(line, sizeof line, "selvedge_edge_info{edge=\"%s\",version=\"" SELVEDGE_VERSION "\",build=\"%s\"} 1\n",
             edge_name, build_id());
    write_text(writer, line);
    write_single(writer, "start_time_seconds", supervisor_figures->started_at, "When it was started or upgraded.");
    write_single(writer, "cores", figures_cores(), "How many servers it runs.");
}

static void write_durations(struct writer *writer, const struct server_figures *sum)
{
    begin_typed(writer, "http_request_duration_seconds", "histogram", "From a request's start to its response's end.");
    struct family buckets = {writer, "http_request_duration_seconds_bucket", .label = "le"};
    uint64_t count = 0;
    for (size_t i = 0; i <= DURATION_BUCKETS; i++) {
        char bound[32] = "+Inf";
        if (i < DURATION_BUCKETS)
            snprintf(bound, sizeof bound, "%g", (double)duration_bounds_ms[i] / 1000);
        write_sample(buckets, bound, count += sum->durations[i]);
    }
    write_sample((struct family){writer, "http_request_duration_seconds_sum", .is_in_microseconds = true}, "",
                 sum->microseconds);
    write_sample((struct family){writer, .name = "http_request_duration_seconds_count"}, "", count);
}

static void write_http(struct writer *writer, const struct server_figures *sum)
{
    static const char *const classes[STATUS_CLASSES] = {"1xx", "2xx", "3xx", "4xx", "5xx"};
    struct family requests = begin(writer, "http_requests_total", "status", "Finished requests.");
    for (size_t i = 0; i < STATUS_CLASSES; i++)
        write_sample(requests, classes[i], sum->requests[i]);
    struct family errors = begin(writer, "http_errors_total", "party", "Requests that the edge or the origin failed.");
    write_sample(errors, "edge", sum->own_errors);
    write_sample(errors, "origin", sum->origin_errors);
    write_single(writer, "http_threats_total", sum->threats, "Requests that were blocked or challenged.");
    write_single(writer, "http_cached_total", sum->cached, "Requests that the cache answered.");
    write_single(writer, "http_sent_bytes_total", sum->bytes, "Responses' bodies.");
    write_single(writer, "http_connections", sum->connections, "Visitors' open connections.");
    write_durations(writer, sum);
}

static void write_dns(struct writer *writer, const struct server_figures *sum)
{
    static const char *const rcodes[] = {"noerror", "formerr", "servfail", "nxdomain", "notimp", "refused"};
    struct family replies = begin(writer, "dns_replies_total", "rcode", "The servers' replies.");
    uint64_t others = 0;
    for (size_t i = 0; i < RCODES; i++)
        if (i < COUNT_OF(rcodes))
            write_sample(replies, rcodes[i], sum->dns_replies[i]);
        else
            others += sum->dns_replies[i];
    write_sample(replies, "other", others);
    write_single(writer, "dns_xdp_answers_total", control_figures->xdp_answers, "Queries that XDP answered.");
    write_single(writer, "dns_socket_drops_total", control_figures->socket_drops,
                 "Datagrams that the kernel dropped at the DNS sockets.");
    write_by_enum(begin(writer, "packets_dropped_total", "reason", "Packets that the filter or a limit dropped."),
                  &selvedge__drop_count__reason__descriptor, control_figures->drops, PACKET_DROP_REASONS);
}

static void write_control(struct writer *writer)
{
    write_by_enum(begin(writer, "updates_total", "outcome", "Updates of scopes that workers sent."),
                  &selvedge__result__outcome__descriptor, control_figures->updates, UPDATE_OUTCOMES);
    write_single(writer, "last_contact_time_seconds", control_figures->contact_at,
                 "When a worker last asked anything, or 0.");
}

static void write_by_role(struct family family, size_t member)
{
    for (size_t i = 0; i < MAX_ROLES; i++) {
        const struct role_figures *role = &supervisor_figures->roles[i];
        if (role->name[0])
            write_sample(family, role->name, *(const figure *)((const char *)role + member));
    }
}

static void write_processes(struct writer *writer)
{
    write_by_role(begin(writer, "processes", "role", "Running processes."), offsetof(struct role_figures, running));
    write_by_role(begin(writer, "crashes_total", "role", "Processes that crashed or were killed."),
                  offsetof(struct role_figures, crashes));
    write_by_role(begin(writer, "memory_bytes", "role", "Resident memory that is neither shared nor a file's."),
                  offsetof(struct role_figures, memory_bytes));
    struct family cpu = begin(writer, "cpu_seconds_total", "role", "CPU time.");
    cpu.is_in_microseconds = true;
    write_by_role(cpu, offsetof(struct role_figures, cpu_microseconds));
}

void write_metrics(struct writer *writer, const char *edge_name)
{
    struct server_figures sum;
    figures_sum_servers(&sum);
    write_identity(writer, edge_name);
    write_http(writer, &sum);
    write_dns(writer, &sum);
    write_control(writer);
    write_processes(writer);
}
