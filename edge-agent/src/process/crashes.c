#include "process/crashes.h"

#include "base/log.h"
#include "process/roles.h"
#include "vitals/crash_log.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>

/* One for each child, and shared with it alone. */
static struct trace *traces[COUNT_OF((struct children){0}.items)];
static struct trace own_trace;

static void report(const char *role, int signal, int exit_status, const struct trace *trace)
{
    struct crash crash = {.version = SELVEDGE_VERSION, .exit_status = (uint64_t)exit_status};
    snprintf(crash.build, sizeof crash.build, "%s", build_id());
    snprintf(crash.role, sizeof crash.role, "%s", role);
    if (signal && sigabbrev_np(signal))
        snprintf(crash.signal, sizeof crash.signal, "SIG%s", sigabbrev_np(signal));
    else if (signal)
        snprintf(crash.signal, sizeof crash.signal, "signal %hu", (unsigned short)signal);
    struct writer backtrace = writer_on(crash.backtrace, sizeof crash.backtrace - 1);
    write_backtrace(&backtrace, trace);
    crash_log_add(&crash);
    for (struct bytes rest = writer_bytes(&backtrace); rest.length;) {
        struct bytes frame = bytes_take_until(&rest, '\n');
        log_error("%s was in %.*s", role, (int)frame.length, frame.data);
    }
}

static void on_own_crash(int signal)
{
    report("supervisor", signal, 0, &own_trace);
}

bool crashes_watch(const struct children *children)
{
    bool is_ready = crash_log_open(children->stage->store_directory);
    for (size_t i = 0; is_ready && i < children->count; i++) {
        traces[i] = mmap(NULL, sizeof(struct trace), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        is_ready = traces[i] != MAP_FAILED;
    }
    if (!is_ready) {
        log_error("cannot prepare for crash reports: %s", strerror(errno));
        return false;
    }
    trace_fatal_signals(&own_trace, on_own_crash);
    return true;
}

static struct trace *trace_of(const struct child *child)
{
    return traces[child - child->children->items];
}

void crashes_join(const struct child *child)
{
    trace_fatal_signals(trace_of(child), NULL);
    for (size_t i = 0; i < child->children->count; i++)
        if (traces[i] != trace_of(child))
            munmap(traces[i], sizeof(struct trace));
}

static bool is_crash(enum role role, int status)
{
    if (WIFEXITED(status))
        return role >= ROLE_CONTROL && WEXITSTATUS(status) && WEXITSTATUS(status) != EXIT_DAMAGED_STORE;
    /* SIGTERM may go to the whole group. SIGPROF is how the vetter refuses a tenant's rule that takes too long. */
    return WTERMSIG(status) != SIGTERM && (role != ROLE_VETTER || WTERMSIG(status) != SIGPROF);
}

void crashes_note_end(const struct child *child, int status)
{
    if (!is_crash(child->role, status))
        return;
    if (WIFEXITED(status))
        report(cast[child->role].name, 0, WEXITSTATUS(status), trace_of(child));
    else
        report(cast[child->role].name, WTERMSIG(status), 0, trace_of(child));
    figure_add(&supervisor_figures->roles[child->role].crashes, 1);
    trace_of(child)->count = 0;
}
