#include "base/log.h"

#include "base/clock.h"
#include "base/writer.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum {
    MAX_MESSAGE = 1024
};

static char edge_name[64];
static char process_name[32];
static bool is_json;

bool log_set_format(const char *name)
{
    is_json = strcmp(name, "json") == 0;
    tzset(); /* The first date would otherwise have libc open a file, which a sandbox refuses. */
    return is_json || strcmp(name, "plain") == 0;
}

void log_identify(const char *edge, const char *process)
{
    snprintf(edge_name, sizeof edge_name, "%s", edge);
    snprintf(process_name, sizeof process_name, "%s", process);
}

static void write_plain(struct writer *line, const char *level, const char *message)
{
    write_text(line, *edge_name ? edge_name : "selvedge-edge");
    write_text(line, *process_name ? " " : "");
    write_text(line, process_name);
    write_text(line, ": ");
    if (strcmp(level, "info") != 0) {
        write_text(line, level);
        write_text(line, ": ");
    }
    write_text(line, message);
}

/* `value` is printable ASCII. */
static void write_member(struct writer *line, const char *name, const char *value)
{
    write_text(line, line->length ? ",\"" : "{\"");
    write_text(line, name);
    write_text(line, "\":\"");
    for (; *value; value++) {
        if (*value == '"' || *value == '\\')
            write_u8(line, '\\');
        write_u8(line, (uint8_t)*value);
    }
    write_u8(line, '"');
}

static void write_json(struct writer *line, const char *level, const char *message)
{
    int64_t now = clock_milliseconds();
    char moment[40];
    struct tm parts;
    size_t length = strftime(moment, sizeof moment, "%FT%T", gmtime_r(&(time_t){now / 1000}, &parts));
    snprintf(moment + length, sizeof moment - length, ".%03dZ", (int)(now % 1000));
    write_member(line, "time", moment);
    write_member(line, "level", level);
    write_member(line, "edge", edge_name);
    write_member(line, "process", process_name);
    write_member(line, "message", message);
    write_u8(line, '}');
}

__attribute__((format(printf, 2, 0))) static void write_line(const char *level, const char *format, va_list arguments)
{
    int saved_errno = errno;
    char message[MAX_MESSAGE];
    vsnprintf(message, sizeof message, format, arguments);
    for (char *at = message; *at; at++)
        if (*at < ' ' || *at > '~')
            *at = '?';
    uint8_t text[3 * MAX_MESSAGE];
    struct writer line = writer_on(text, sizeof text);
    (is_json ? write_json : write_plain)(&line, level, message);
    write_u8(&line, '\n');
    /* A single write, so that the lines of different processes do not mix. */
    while (write(STDERR_FILENO, line.data, line.length) < 0 && errno == EINTR)
        continue;
    errno = saved_errno;
}

void log_info(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line("info", format, arguments);
    va_end(arguments);
}

void log_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line("warning", format, arguments);
    va_end(arguments);
}

void log_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line("error", format, arguments);
    va_end(arguments);
}
