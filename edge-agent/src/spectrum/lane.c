#include "spectrum/lane.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    PIPE_SIZE = 512 * 1024,
    SMALLEST_BULK = 8 * 1024,
    STEPS_PER_TURN = 8,
    PAUSE_AFTER_REFUSAL = 1024,
};

static void close_pipe(struct pipe pipe)
{
    close(pipe.ends[0]);
    close(pipe.ends[1]);
}

/* Beyond fs.pipe-user-pages-soft a pipe holds two pages, and copying is faster. */
static bool create_pipe(struct pipes *pipes, struct pipe *pipe)
{
    if (pipes->pause) {
        pipes->pause--;
        return false;
    }
    bool is_open = pipe2(pipe->ends, O_NONBLOCK | O_CLOEXEC) == 0;
    if (is_open && fcntl(pipe->ends[0], F_SETPIPE_SZ, PIPE_SIZE) >= 0)
        return true;
    if (is_open)
        close_pipe(*pipe);
    pipes->pause = PAUSE_AFTER_REFUSAL;
    return false;
}

static bool borrow_pipe(struct pipes *pipes, struct pipe *pipe)
{
    if (pipes->spare_count)
        *pipe = pipes->spare[--pipes->spare_count];
    else if (pipes->lent >= pipes->limit || !create_pipe(pipes, pipe))
        return false;
    pipes->lent++;
    return true;
}

/* One with anything left in it would give that to the next connection. */
static void return_pipe(struct lane *lane)
{
    struct pipes *pipes = lane->pipes;
    pipes->lent--;
    if (!lane->piped && pipes->spare_count < MAX_SPARE_PIPES) {
        pipes->spare[pipes->spare_count++] = lane->pipe;
        return;
    }
    close_pipe(lane->pipe);
    lane->piped = 0;
}

void lane_clear(struct lane *lane)
{
    if (lane->piped)
        return_pipe(lane);
}

static void empty_pipe(struct lane *lane)
{
    struct stream *to = lane->to;
    while (lane->piped && to->is_writable && !to->has_error) {
        ssize_t count = splice(lane->pipe.ends[0], NULL, to->watch.fd, NULL, lane->piped, SPLICE_F_NONBLOCK);
        if (count > 0) {
            lane->piped -= (size_t)count;
            if (!lane->piped)
                return_pipe(lane);
        } else if (count < 0 && errno == EAGAIN) {
            to->is_writable = false;
        } else {
            to->has_error = true;
            to->was_cut |= errno != EPIPE;
        }
    }
}

/* Splicing stops at urgent data as if there were no more, so then it takes a read to learn why it got nothing. */
static bool fill_pipe(struct lane *lane)
{
    struct stream *from = lane->from;
    if (from->tls || lane->to->tls || !lane->is_bulky || !from->is_readable || !borrow_pipe(lane->pipes, &lane->pipe))
        return false;
    ssize_t count = splice(from->watch.fd, NULL, lane->pipe.ends[1], NULL, PIPE_SIZE, SPLICE_F_NONBLOCK);
    if (count > 0) {
        lane->piped = (size_t)count;
        lane->is_bulky = count >= SMALLEST_BULK;
        return true;
    }
    if (count < 0 && errno != EAGAIN) /* The error is reported only once. */
        from->has_ended = from->has_hung_up = from->was_cut = true;
    else if (count < 0)
        from->is_readable = from->has_hung_up || from->had_urgency;
    return_pipe(lane);
    return from->has_ended;
}

static bool fill_buffer(struct lane *lane)
{
    struct stream *from = lane->from;
    if (!stream_read(from))
        return from->is_readable;
    lane->is_bulky = buffer_bytes(&from->in).length >= SMALLEST_BULK;
    return true;
}

/* Whether nothing is left on its way. */
static bool deliver(struct lane *lane)
{
    struct stream *from = lane->from;
    struct stream *to = lane->to;
    empty_pipe(lane);
    do {
        if (buffer_is_empty(&to->out) && !buffer_is_empty(&from->in)) {
            buffer_clear(&to->out);
            to->out = from->in;
            from->in = (struct buffer){0};
        }
    } while (stream_write(to) && !to->has_error);
    return !lane->piped && buffer_is_empty(&from->in) && buffer_is_empty(&to->out);
}

static enum lane_status pass_end(struct lane *lane)
{
    if (lane->from->was_cut)
        return LANE_CUT;
    if (!lane->has_passed_end)
        stream_end_output(lane->to);
    lane->has_passed_end = true;
    return lane->to->must_end_output && !lane->to->has_error ? LANE_WAITING : LANE_OVER;
}

enum lane_status lane_advance(struct lane *lane)
{
    for (size_t step = 0; step < STEPS_PER_TURN; step++) {
        bool is_empty = deliver(lane);
        if (lane->to->has_error) {
            lane_clear(lane);
            return LANE_OVER;
        }
        if (!is_empty)
            return LANE_WAITING;
        if (lane->from->has_ended)
            return pass_end(lane);
        if (!fill_pipe(lane) && !fill_buffer(lane))
            return LANE_WAITING;
    }
    return LANE_BUSY;
}
