#include "vitals/report.h"

#include "base/clock.h"
#include "dns/query.h"
#include "vitals/crash_log.h"

static uint64_t seconds_since(uint64_t moment)
{
    uint64_t now = clock_microseconds() / 1000000;
    return now > moment ? now - moment : 0;
}

static void describe(struct crash_report *report, Selvedge__CrashReport *message)
{
    selvedge__crash_report__init(message);
    message->id = (ProtobufCBinaryData){sizeof report->id, report->id};
    message->count = report->count;
    message->seconds_since_first = seconds_since(report->first_at);
    message->seconds_since_last = seconds_since(report->last_at);
    message->version = report->crash.version;
    message->build = report->crash.build;
    message->role = report->crash.role;
    message->signal = report->crash.signal;
    message->exit_status = (uint32_t)report->crash.exit_status;
    message->backtrace = report->crash.backtrace;
}

static bool list_crashes(Selvedge__Vitals *vitals, struct arena *arena)
{
    struct crash_report *copies = arena_allocate(arena, MAX_CRASH_REPORTS * sizeof *copies);
    Selvedge__CrashReport *messages = arena_allocate(arena, MAX_CRASH_REPORTS * sizeof *messages);
    vitals->crash_reports = arena_allocate(arena, MAX_CRASH_REPORTS * sizeof(Selvedge__CrashReport *));
    if (!copies || !messages || !vitals->crash_reports)
        return false;
    /* The mark is of what was sent, so a report that was being written is asked for again. */
    vitals->crash_mark = 0;
    for (size_t place = 0; place < MAX_CRASH_REPORTS; place++) {
        if (!crash_log_read(place, &copies[place]))
            continue;
        describe(&copies[place], &messages[place]);
        vitals->crash_reports[vitals->n_crash_reports++] = &messages[place];
        vitals->crash_mark += copies[place].checksum;
    }
    return true;
}

static void add_traffic(Selvedge__Vitals *vitals)
{
    struct server_figures sum;
    figures_sum_servers(&sum);
    for (size_t i = 0; i < STATUS_CLASSES; i++)
        vitals->requests += sum.requests[i];
    for (size_t i = 0; i < RCODES; i++)
        vitals->dns_replies += sum.dns_replies[i];
    vitals->own_errors = sum.own_errors;
    vitals->origin_errors = sum.origin_errors;
    vitals->threats = sum.threats;
    vitals->dns_failures = sum.dns_replies[DNS_SERVFAIL];
    vitals->connections = sum.connections;
}

Selvedge__Vitals *vitals_report(const Selvedge__Examine *request, struct arena *arena)
{
    Selvedge__Vitals *vitals = arena_allocate(arena, sizeof *vitals);
    if (!vitals)
        return NULL;
    selvedge__vitals__init(vitals);
    vitals->run = (ProtobufCBinaryData){VITALS_RUN_SIZE, supervisor_figures->run};
    vitals->uptime_ms = (clock_monotonic_microseconds() - supervisor_figures->started_at_tick) / 1000;
    vitals->version = SELVEDGE_VERSION;
    vitals->build = (char *)build_id();
    vitals->cores = (uint32_t)figures_cores();
    vitals->load_permille = (uint32_t)supervisor_figures->load_permille;
    for (size_t role = 0; role < MAX_ROLES; role++) {
        vitals->crashes += supervisor_figures->roles[role].crashes;
        vitals->memory_bytes += supervisor_figures->roles[role].memory_bytes;
    }
    add_traffic(vitals);
    vitals->crash_mark = crash_log_mark();
    return vitals->crash_mark == request->crash_mark || list_crashes(vitals, arena) ? vitals : NULL;
}
