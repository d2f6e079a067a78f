#include "vitals/trace.h"

#include "base/bytes.h"

#include <signal.h>
#include <unwind.h>

static struct trace *target;
static void (*afterwards)(int signal);

/* It writes as it goes, since a smashed stack may make the unwinder fault too. */
static _Unwind_Reason_Code on_frame(struct _Unwind_Context *context, void *argument)
{
    struct trace *trace = argument;
    int was_interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
    if (trace->count >= MAX_FRAMES)
        return _URC_END_OF_STACK;
    /* The handler's own frames come before the interrupted one. A return address lies just after its call. */
    if (address && (was_interrupted || trace->count))
        trace->frames[trace->count++] = address - !was_interrupted;
    return _URC_NO_REASON;
}

static void on_fatal_signal(int signal)
{
    target->count = 0;
    _Unwind_Backtrace(on_frame, target);
    if (afterwards)
        afterwards(signal);
    raise(signal);
}

void trace_fatal_signals(struct trace *trace, void (*then)(int signal))
{
    static const int fatal[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    static char spare_stack[256 << 10]; /* The process's own may be what ran out. */
    target = trace;
    afterwards = then;

    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = (int)(SA_ONSTACK | SA_RESETHAND)};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        struct sigaction before;
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(fatal[i], &action, NULL);
    }
}
