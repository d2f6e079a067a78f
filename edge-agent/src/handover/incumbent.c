#include "handover/incumbent.h"

#include "base/log.h"
#include "handover/channel.h"
#include "handover/estate.h"
#include "handover/links.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum {
    SWEEP_MS = 1000
};

__attribute__((format(printf, 2, 3))) static void refuse(int channel, const char *format, ...)
{
    struct handover_message refusal = {.kind = HANDOVER_REFUSAL};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(refusal.text, sizeof refusal.text, format, arguments);
    va_end(arguments);
    log_warning("refused to hand over: %s", refusal.text);
    channel_send(channel, &refusal, -1);
}

static void hang_up(struct incumbent *incumbent)
{
    timer_stop(&incumbent->deadline);
    loop_remove(incumbent->loop, &incumbent->channel);
    close(incumbent->channel.fd);
    incumbent->successor = 0;
}

static void take_back(struct incumbent *incumbent)
{
    if (incumbent->awaited != HANDOVER_HELLO)
        log_warning("the successor (pid %d) has not taken over, so this edge goes on", incumbent->successor);
    hang_up(incumbent);
    if (incumbent->awaited == HANDOVER_SERVING)
        incumbent->on_resume(incumbent);
}

void incumbent_dismiss(struct incumbent *incumbent, int signal)
{
    if (!incumbent->successor)
        return;
    /* One that has not said hello has been given nothing, and may be no edge at all. */
    if (incumbent->awaited != HANDOVER_HELLO)
        kill(incumbent->successor, signal);
    take_back(incumbent);
}

static void on_deadline(struct timer *timer)
{
    struct incumbent *incumbent = CONTAINER_OF(timer, struct incumbent, deadline);
    log_error("the successor (pid %d) takes too long. See --upgrade-timeout", incumbent->successor);
    incumbent_dismiss(incumbent, SIGKILL);
}

static bool bequeath(const struct incumbent *incumbent)
{
    int channel = incumbent->channel.fd;
    struct assets assets = estate_held();
    for (size_t i = 0; i < assets.count; i++) {
        struct handover_message item = {.kind = HANDOVER_ITEM};
        memcpy(item.text, assets.items[i].label, sizeof item.text);
        if (!channel_send(channel, &item, assets.items[i].fd))
            return false;
    }
    struct handover_message end = {.kind = HANDOVER_END, .shares = (uint32_t)incumbent->shares};
    return links_send(incumbent->packets, channel) && channel_send(channel, &end, -1);
}

static bool welcome(struct incumbent *incumbent, const struct handover_message *message)
{
    int channel = incumbent->channel.fd;
    if (getpid() == 1) {
        refuse(channel, "the running edge is process 1, whose end would end its successor. Replace the container");
        return false;
    }
    if (!seats_provide(incumbent->seats, message->hello.cores) || (errno = estate_obstacle())) {
        refuse(channel, "%s (%s)", errno == EUSERS ? "too many servers are still draining" : "cannot share memory",
               strerror(errno));
        return false;
    }
    log_info("handing over to pid %d", incumbent->successor);
    incumbent->awaited = HANDOVER_YIELD;
    incumbent->drain_seconds = message->hello.drain_seconds;
    timer_start(incumbent->loop, &incumbent->deadline, (uint64_t)message->hello.patience_seconds * 1000);
    if (bequeath(incumbent))
        return true;
    log_error("cannot hand over: %s", strerror(errno));
    kill(incumbent->successor, SIGKILL);
    return false;
}

static bool agree(const struct incumbent *incumbent)
{
    return channel_send(incumbent->channel.fd, &(struct handover_message){.kind = HANDOVER_AGREED}, -1);
}

static bool yield(struct incumbent *incumbent)
{
    incumbent->awaited = HANDOVER_SERVING;
    incumbent->on_yield(incumbent);
    return agree(incumbent);
}

/* A successor that has stopped listening cannot be sent the agreement, so both sides know the same. */
static bool step_down(struct incumbent *incumbent)
{
    pid_t successor = incumbent->successor;
    if (!agree(incumbent))
        return false;
    hang_up(incumbent);
    timer_stop(&incumbent->sweep);
    loop_remove(incumbent->loop, &incumbent->entrance);
    estate_drop(incumbent->entrance.fd);
    incumbent->on_relief(incumbent, successor, incumbent->drain_seconds);
    return true;
}

static bool follow(struct incumbent *incumbent, const struct handover_message *message)
{
    if (message->version != HANDOVER_VERSION) {
        refuse(incumbent->channel.fd, "the running edge speaks version %d of the hand-over, not %d. Restart it instead",
               HANDOVER_VERSION, message->version);
        return false;
    }
    if (message->kind != incumbent->awaited)
        return false;
    if (message->kind == HANDOVER_HELLO)
        return welcome(incumbent, message);
    return message->kind == HANDOVER_YIELD ? yield(incumbent) : step_down(incumbent);
}

static void on_message(struct watch *watch, uint32_t events)
{
    (void)events;
    struct incumbent *incumbent = CONTAINER_OF(watch, struct incumbent, channel);
    struct handover_message message;
    if (!channel_receive(watch->fd, &message, NULL) || !follow(incumbent, &message))
        take_back(incumbent);
}

static void on_connection(struct watch *watch, uint32_t events)
{
    (void)events;
    struct incumbent *incumbent = CONTAINER_OF(watch, struct incumbent, entrance);
    int channel = channel_accept(watch->fd);
    pid_t pid;
    if (channel < 0)
        return;
    if (!channel_check_peer(channel, &pid)) {
        refuse(channel, "a successor must start as the running edge's user, and in its namespace of processes");
    } else if (incumbent->successor) {
        refuse(channel, "pid %d is already taking over", incumbent->successor);
    } else {
        incumbent->channel = (struct watch){channel, on_message};
        if (loop_add(incumbent->loop, &incumbent->channel, EPOLLIN)) {
            incumbent->successor = pid;
            incumbent->awaited = HANDOVER_HELLO;
            timer_start(incumbent->loop, &incumbent->deadline, (uint64_t)CHANNEL_PATIENCE_SECONDS * 1000);
            return;
        }
    }
    close(channel);
}

static void on_sweep(struct timer *timer)
{
    struct incumbent *incumbent = CONTAINER_OF(timer, struct incumbent, sweep);
    if (!incumbent->successor)
        seats_sweep(incumbent->seats);
    timer_start(incumbent->loop, timer, SWEEP_MS);
}

bool incumbent_start(struct incumbent *incumbent, int listening_socket)
{
    incumbent->entrance = (struct watch){listening_socket, on_connection};
    incumbent->deadline.on_expiry = on_deadline;
    incumbent->sweep.on_expiry = on_sweep;
    timer_start(incumbent->loop, &incumbent->sweep, SWEEP_MS);
    return loop_add(incumbent->loop, &incumbent->entrance, EPOLLIN);
}

void incumbent_leave(const struct incumbent *incumbent)
{
    if (incumbent->successor)
        close(incumbent->channel.fd);
}
