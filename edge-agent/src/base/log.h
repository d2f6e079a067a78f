/* One line to standard error for each call. Unprintable bytes become '?', so that no input can forge a line. */
#pragma once

#include <stdbool.h>

/* `plain` or `json`. Fails for any other name. */
bool log_set_format(const char *name);

/* Names the edge and this process in every line from now on. */
void log_identify(const char *edge, const char *process);

__attribute__((format(printf, 1, 2))) void log_info(const char *format, ...);
__attribute__((format(printf, 1, 2))) void log_warning(const char *format, ...);
__attribute__((format(printf, 1, 2))) void log_error(const char *format, ...);
