#include "handover/successor.h"

#include "base/log.h"
#include "handover/channel.h"
#include "handover/estate.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static bool fail(const char *reason)
{
    log_error("cannot take over: %s", reason);
    return false;
}

static void explain_silence(const char *store, int directory)
{
    if (errno != ENOENT && errno != ECONNREFUSED)
        log_error("cannot take over: cannot reach the edge that uses %s: %s", store, strerror(errno));
    else if (directory >= 0 && flock(directory, LOCK_SH | LOCK_NB) != 0)
        log_error("cannot take over: the edge that uses %s is starting, or too old to hand over. Restart it", store);
    else
        log_error("cannot take over: no edge is using %s", store);
}

static int reach(const char *store)
{
    int directory = open(store, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int channel = directory < 0 ? -1 : channel_connect(store, directory);
    if (channel < 0)
        explain_silence(store, directory);
    if (directory >= 0)
        close(directory);
    return channel;
}

/* A peer that closes with our message unread shows as a reset first, and what it said follows. */
static bool receive(int channel, struct handover_message *message, int *fd)
{
    if (!channel_receive(channel, message, fd) && (errno != ECONNRESET || !channel_receive(channel, message, fd)))
        return fail(strerror(errno));
    return message->kind != HANDOVER_REFUSAL || fail(message->text);
}

static bool inherit(int channel, const struct config *config, size_t *shares)
{
    pid_t incumbent;
    if (!channel_check_peer(channel, &incumbent) && errno == EPERM)
        return fail("the running edge was started by another user");
    struct handover_message message = {
        .kind = HANDOVER_HELLO,
        .hello = {(uint32_t)config->cores, config->upgrade_seconds, config->drain_seconds},
    };
    channel_send(channel, &message, -1); /* If this fails, the answer says why. */
    for (int fd; receive(channel, &message, &fd);) {
        if (message.kind == HANDOVER_END && message.shares && message.shares <= MAX_CORES) {
            *shares = message.shares;
            return true;
        }
        if (message.kind != HANDOVER_ITEM || fd < 0)
            return fail(strerror(EPROTO));
        if (!estate_inherit(message.text, fd, message.note))
            return fail(strerror(errno));
    }
    return false;
}

int successor_begin(const struct config *config, size_t *shares)
{
    int channel = reach(config->store);
    if (channel < 0 || inherit(channel, config, shares))
        return channel;
    close(channel);
    return -1;
}

bool successor_ask(int channel, enum handover_kind kind)
{
    struct handover_message answer;
    if (channel_send(channel, &(struct handover_message){.kind = kind}, -1) && channel_receive(channel, &answer, NULL))
        return answer.kind == HANDOVER_AGREED || fail(strerror(EPROTO));
    /* From here on the incumbent cannot agree, but it may just have. */
    int error = errno;
    shutdown(channel, SHUT_RD);
    return (channel_receive(channel, &answer, NULL) && answer.kind == HANDOVER_AGREED) || fail(strerror(error));
}
