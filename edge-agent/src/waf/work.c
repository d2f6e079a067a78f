#include "waf/work.h"

#include <time.h>

enum {
    /* Reading the clock is a system call. Most requests end before the first. */
    AUDIT_INTERVAL = 50000
};

struct work work_begin(int64_t budget)
{
    return (struct work){.left = budget, .next_audit = budget - AUDIT_INTERVAL};
}

int64_t work_end(struct work *work)
{
    if (work->cpu_at_first_audit)
        work_audit(work);
    return work->left;
}

void work_audit(struct work *work)
{
    struct timespec now;
    if (work->left < 0 || clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) != 0)
        return;
    int64_t cpu = now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
    if (!work->cpu_at_first_audit) {
        work->cpu_at_first_audit = cpu;
        work->left_at_first_audit = work->left;
    }
    int64_t left_by_clock = work->left_at_first_audit - (cpu - work->cpu_at_first_audit);
    if (left_by_clock < work->left)
        work->left = left_by_clock;
    work->next_audit = work->left - AUDIT_INTERVAL;
}
