#include "base/log.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static char identity[128] = "selvedge-edge";

void log_identify(const char *edge, const char *process)
{
    snprintf(identity, sizeof identity, "%s %s", edge, process);
}

__attribute__((format(printf, 2, 0))) static void write_line(const char *level, const char *format, va_list arguments)
{
    int saved_errno = errno;
    char line[1024];
    size_t length = (size_t)snprintf(line, sizeof line, "%s: %s", identity, level);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    for (length = 0; line[length]; length++)
        if (line[length] < ' ' || line[length] > '~')
            line[length] = '?';
    line[length++] = '\n';
    /* A single write, so that the lines of different processes do not mix. */
    while (write(STDERR_FILENO, line, length) < 0 && errno == EINTR)
        continue;
    errno = saved_errno;
}

void log_info(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line("", format, arguments);
    va_end(arguments);
}

void log_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line("warning: ", format, arguments);
    va_end(arguments);
}

void log_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line("error: ", format, arguments);
    va_end(arguments);
}
