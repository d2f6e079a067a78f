/* `selvedge-edge try`: a Trial on the standard input, and its report on the standard output. */
#pragma once

#include "process/sandbox.h"

/* Returns the exit status. */
int run_try(struct account account);
