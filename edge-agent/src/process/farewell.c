#include "process/farewell.h"

#include "base/bytes.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PAUSE_NS = 10 * 1000 * 1000,
    MAX_PAUSES = 100,
};

struct farewell {
    struct watch signal;
    struct http_service *service;
};

static sigset_t only(int signal)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal);
    return set;
}

static void on_signal(struct watch *watch, uint32_t events)
{
    (void)events;
    http_service_dismiss_visitors(CONTAINER_OF(watch, struct farewell, signal)->service);
    _exit(EXIT_SUCCESS);
}

bool farewell_prepare(struct loop *loop, struct http_service *service)
{
    static struct farewell farewell;
    sigset_t stop = only(SIGTERM);
    farewell = (struct farewell){{signalfd(-1, &stop, SFD_NONBLOCK | SFD_CLOEXEC), on_signal}, service};
    return loop_add(loop, &farewell.signal, EPOLLIN) && sigprocmask(SIG_BLOCK, &stop, NULL) == 0;
}

static bool is_running(pid_t pid)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && !info.si_pid;
}

void farewell_await(const pid_t *servers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        kill(servers[i], SIGTERM);
    sigset_t ended = only(SIGCHLD);
    for (size_t i = 0, pauses = 0; i < count; i++)
        while (is_running(servers[i]) && pauses < MAX_PAUSES)
            pauses += sigtimedwait(&ended, NULL, &(struct timespec){.tv_nsec = PAUSE_NS}) < 0;
}
