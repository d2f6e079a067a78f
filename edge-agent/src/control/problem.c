#include "control/problem.h"

#include <stdarg.h>
#include <stdio.h>

bool refuse(struct problem *problem, const char *format, ...)
{
    problem->outcome = SELVEDGE__RESULT__OUTCOME__REFUSED;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem->reason, sizeof problem->reason, format, arguments);
    va_end(arguments);
    return false;
}

bool wrong_base(struct problem *problem, const char *reason)
{
    problem->outcome = SELVEDGE__RESULT__OUTCOME__WRONG_BASE;
    snprintf(problem->reason, sizeof problem->reason, "%s", reason);
    return false;
}

bool cannot_now(struct problem *problem, const char *reason)
{
    problem->outcome = SELVEDGE__RESULT__OUTCOME__FAILED;
    snprintf(problem->reason, sizeof problem->reason, "%s", reason);
    return false;
}

bool out_of_memory(struct problem *problem)
{
    return cannot_now(problem, "the edge is out of memory");
}
