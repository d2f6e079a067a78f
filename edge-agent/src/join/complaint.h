#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Says on standard error what went wrong, and is false. */
#define COMPLAIN(format, ...) (fprintf(stderr, "selvedge-edge join: " format "\n", ##__VA_ARGS__), false)
