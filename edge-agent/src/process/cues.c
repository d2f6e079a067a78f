#include "process/cues.h"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    PROBATION_MS = 500
};

static int ends[2];
static int gate;
static bool is_on_probation;

int cues_open(void)
{
    return pipe2(ends, O_NONBLOCK | O_CLOEXEC) == 0 && (gate = eventfd(0, EFD_CLOEXEC)) >= 0 ? ends[0] : -1;
}

bool cues_take(struct cue_message *message)
{
    return read(ends[0], message, sizeof *message) == sizeof *message;
}

void cues_set_probation(bool is_on)
{
    if (is_on_probation && !is_on)
        eventfd_write(gate, 1);
    is_on_probation = is_on;
}

void cues_keep(bool is_kept)
{
    close(ends[0]);
    if (is_kept)
        return;
    close(ends[1]);
    close(gate);
}

void cue_give(enum cue cue)
{
    struct cue_message message = {getpid(), cue};
    /* Only a subverted child can have filled the pipe, and the supervisor waits for no cue for ever. */
    if (write(ends[1], &message, sizeof message) < 0)
        return;
}

void cue_ready_as_control(void)
{
    cue_give(CUE_READY);
    eventfd_t leave;
    if (is_on_probation)
        eventfd_read(gate, &leave);
    close(gate);
}

static void on_proved(struct timer *timer)
{
    (void)timer;
    cue_give(CUE_READY);
}

/* From the loop, so that a server that hangs on real traffic never says it. */
void cue_ready_as_server(struct loop *loop)
{
    static struct timer proved = {.on_expiry = on_proved};
    close(gate);
    timer_start(loop, &proved, is_on_probation ? PROBATION_MS : 0);
}
